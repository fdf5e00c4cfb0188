# Experiment 10 of Shen & Ma (2019), Psychological Review 126:89: `./run shen-ma-2019-10`.
# Is the target tilted above or below vertical? The distractors are independent and uniform.
title: Shen & Ma (2019), Experiment 10
# Variable and equal precision. Decision noise and the oblique effect can both pass for variability.
models:
  - optimal+noise+lapse+oblique
  - optimal+noise+lapse+equal+oblique
  - optimal+lapse+oblique
  - optimal+lapse+equal+oblique
  - optimal+lapse
  - optimal+lapse+equal
mapping:
  from_path: "{subject}_{session}.mat"
  variable: data
  header: [target, response, "", "", set_size, "", "", d1, d2, d3, d4, d5, d6, d7, ""]
  columns:
    target_deg: target
    stimuli: [target, d1, d2, d3, d4, d5, d6, d7]
  padding: [200]
  constants:
    task: categorization
    reference_deg: 0
    target_kappa: 10
    distractors: independent
  values:
    response: {-1: 0}
download:
  address: https://raw.githubusercontent.com/shenshan/variable_precision/c776d5f9c57ffe37813cf5dc69f83e0ef5ef4e6b
  folder: shen-ma-2019/source
  files:
    VP_data/Exp7/LL_20120122T150714.mat: 22097c64c2e54977c1e0443fb8c2956bcc425e4711fb8b3d0847c2f0a2a737e3
    VP_data/Exp7/LL_20120203T121801.mat: e154943877959bd99226a3fbe8999bec88fd5ffd4b2add793ee86848af69b568
    VP_data/Exp7/LL_20120210T110303.mat: c25c6977956d280dc7dbd5b39eaa9049747c6c0628dccdf0abfdcdaf0b1b0722
    VP_data/Exp7/LVH_20120305T171256.mat: c49954d37df75deecf684fdc2e86905914575514d181e2b8aa04d287c82a6a09
    VP_data/Exp7/LVH_20120306T160151.mat: 68f314cb6fb6f0286dc1e0332283e55ce6ac015a83a30532c9c5758c6b9c0174
    VP_data/Exp7/LVH_20120307T162836.mat: 8f31ef0e4ec8393a8a2c6a352a6b54df6ce18c1719c1c85450e1f4d465284925
    VP_data/Exp7/LWH_20120115T133557.mat: 79afdc68763c1a872594a31cbc76438f568334753f2614b5d4f99eb8e000c146
    VP_data/Exp7/LWH_20120122T133933.mat: 16d1ed3bd9defb0360cdf0d15541cdc37c771d323ecb5cb57ed586c28df9e498
    VP_data/Exp7/LWH_20120128T135259.mat: 5d3e7b3ec2604298de4c03eae754e2a61edbdb1df3301dbf4da46275e8f55bab
    VP_data/Exp7/MBC_20120119T114307.mat: e1562f6cd67641250f8e326c6c9db8029c60c923e1dbfd2930c13a95bc3cc98c
    VP_data/Exp7/MBC_20120123T172951.mat: 9dfe148f2c2bede026bd4989133b303ea5b8b12aadadbed42d3c6ec2e48a0830
    VP_data/Exp7/MBC_20120124T111148.mat: c21c524ceab93a9e43d7889719d2c32a8de43d1a5a5e3c30284dbe570d207cd6
    VP_data/Exp7/ND_20120125T140728.mat: b3858f3acede7ab113914402fecab6b8a5ac423745c303eaa9521876c36dbccc
    VP_data/Exp7/ND_20120131T164132.mat: 84e7a77c3d966a1cea6ef1178ca33399472742b6285716af1e56d6ee08c36ba4
    VP_data/Exp7/ND_20120201T171301.mat: e79347b0283e30ffacf5af7c20c2bdff39bbfc5bd014508a8c9a5840d17c944f
    VP_data/Exp7/SR_20120220T143747.mat: b45d2a49bc1be02e005fc7f42386fc6aa2e508fda340f9f80928fdf24db09687
    VP_data/Exp7/SR_20120221T160539.mat: 41d5d5084bc828160780daabee6a2d56cdb3701f365278ad586c76cc29901135
    VP_data/Exp7/SR_20120222T145151.mat: a9c02223c31f3aa235bade304e428b6cedc027a3f1f6e38005e65fa227375e50
    VP_data/Exp7/SS_20120115T114922.mat: cc723d30470dd81b608045f5c201d134ae4d802c7fa2d748a1164688a5f3d7c7
    VP_data/Exp7/SS_20120116T170529.mat: f2d4cdb257e208d686136a9259f4c04f7b08a68fda10c9f6ff65cf6d81acf5df
    VP_data/Exp7/SS_20120118T092628.mat: 3dd6d02a2a59c352d241b7b838a572bd3000e3104b86af066f4c060e0c76a5c2
    VP_data/Exp7/TA_20120220T172034.mat: 37c13d5e5f2f0c2caa9b1c4553d40b758090b9aa121bb788271ec0f4206f2086
    VP_data/Exp7/TA_20120221T171223.mat: cf956cea9ed490edbd3bba9c59228ee32cf2fcfbe37679430b5fa789c3690dd8
    VP_data/Exp7/TA_20120223T170349.mat: 4cc1d037adbbf1ad85a02ea5441ab09149c2ff3bcd65941ea4517d5ccccbdff8
    VP_data/Exp7/XLM_20120119T090612.mat: 5714ba8f91694a00c7a51f118950f057df8cd49567ca37c272fed3193f31ace2
    VP_data/Exp7/XLM_20120123T085524.mat: c7e62a4f2ccefa6bf2e52a80dd66d8322e13e2a086669ba6a06afdc7af4fc83d
    VP_data/Exp7/XLM_20120124T153102.mat: 94f07f2d87239ecd18fb8d495f8f4d40c6c6655e7cc803d354c5eae2bb20149b
    VP_data/Exp7/YMH_20120127T121230.mat: df16ec378aacb15c36e248561179f94821ccdcb2ac51996a47fdea3a5c3cb391
    VP_data/Exp7/YMH_20120208T171221.mat: ae34b9f532aca898a92d9e3c641e4e8126f5a2adfb4504a812de850dd46106f1
    VP_data/Exp7/YMH_20120209T154613.mat: cf228d9769f988377248bf130d481679a2a73a5323b85f359625fb4fcd1a8120
    VP_data/Exp7/YZ_20120124T144733.mat: 54abba2c795cbed9433b5f1726272ff67fa31fb2a080a165f59bb8332fcfbd7f
    VP_data/Exp7/YZ_20120131T110512.mat: 53dd32f77aadfff2ef3cc778bea0b4306a5ed6d1f02199580bdc2ffc74171d1c
    VP_data/Exp7/YZ_20120201T120443.mat: 062cde7575c87aa6c2c095ca090d5ba1d7570ebbc746bcc1d4255d1568ad72bf
