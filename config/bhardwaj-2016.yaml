# Bhardwaj, van den Berg, Ma & Josić (2016), PLoS ONE 11:e0149402: `./run bhardwaj-2016`.
# Is one of four items vertical? The conditions are the correlations between the distractors.
title: Bhardwaj et al. (2016), search among correlated distractors
plugins: [plugins/correlated.py]
# Each is fitted in each condition.
models: [assumed_correlation, uncorrelated]
mapping:
  columns:
    subject: subjnr
    condition: rho
    distractors: rho
    stimuli: [ort1, ort2, ort3, ort4]
    target_present: T_present
  other_columns: {correlation: rho}
  constants:
    task: detection
    target_deg: 0
    # The von Mises concentration that comes closest to a standard deviation of 15°.
    distractor_kappa: 4.23
  values:
    condition:
      "0": correlation 0
      "0,333333333": correlation 1/3
      "0,666666667": correlation 2/3
      "1": correlation 1
    distractors:
      {"0": independent, "0,333333333": independent, "0,666666667": independent, "1": shared}
download:
  address: https://raw.githubusercontent.com/achetverikov/visual_search_db/b90b7b7893f745f3b122950763ae0aecc822674c
  folder: bhardwaj-2016/source
  files:
    data/bhardwaj_et_al_2016/Bhardwaj_et_al_2016_data.csv: 319bdaf93e6fa16bf04dcef3e64d1b9722afa0059a498d88372d6289c2cfc061
