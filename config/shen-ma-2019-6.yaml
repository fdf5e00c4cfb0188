# Experiment 6 of Shen & Ma (2019), Psychological Review 126:89: `./run shen-ma-2019-6`.
# Is the target tilted above or below vertical? The distractors are all vertical.
title: Shen & Ma (2019), Experiment 6
# Variable precision, and then equal precision.
models: [optimal+lapse, optimal+lapse+equal]
mapping:
  from_path: "{subject}_{session}.mat"
  variable: data
  header: [target_deg, response, "", "", set_size, "", "", "", "", "", ""]
  constants:
    task: categorization
    reference_deg: 0
    distractors: known
    distractor_deg: 0
  values:
    response: {-1: 0}
download:
  address: https://raw.githubusercontent.com/shenshan/variable_precision/c776d5f9c57ffe37813cf5dc69f83e0ef5ef4e6b
  folder: shen-ma-2019/source
  files:
    VP_data/Exp5/CE_20111213T175906.mat: a4a6491c65d6aac43af5db377d3ca101e0ae5f6701ed07612f4b01751887a2c7
    VP_data/Exp5/CE_20111214T173639.mat: f264b2caac85d394e43b56649fb15d16b46d0beca45e6bbca1693c880246a79f
    VP_data/Exp5/CE_20111219T173453.mat: d9d6185a1b4b9163d3adb6621da73d12adfd781f334f6a62d4f581edf6b8a3ec
    VP_data/Exp5/CWL_20111208T165121.mat: 62c3af12506be24d1b255fc0bf6838b655b22f45129ced7b3116a4b678e4852d
    VP_data/Exp5/CWL_20111209T161831.mat: 79497d113dbbaa2042a06259d43c03758827e67fd6329010f1d480add9a574fe
    VP_data/Exp5/CWL_20111214T090720.mat: c897ae0fefb2a6fbdb68437d352789bd746adfc3431bfcf1d1b2fee8b61383d4
    VP_data/Exp5/KK_20111215T091810.mat: 4a3f07b93a3ce78a56d5ef0ed0c0b150e7886f6becd74af8e1302fdc8932c4a2
    VP_data/Exp5/KK_20111216T090558.mat: 6586c1ca5502d0b7061f1eb25fb1c1f74fe4696e4837cebcb85f1e6607740d89
    VP_data/Exp5/KK_20111219T090651.mat: e22e8dbe18ba312f6ce728ec54ab6591bab5d743ed9ee620bb2f6961d7c2ac14
    VP_data/Exp5/SIR_20111208T131356.mat: 478834a57b2ca3f235b735acbde949c6d39c8f29852f93d86ececd1f948def6b
    VP_data/Exp5/SIR_20111209T125619.mat: b01aa50a775f48fd85d8e1630c6bf621fa9033e93049517034725b994d090347
    VP_data/Exp5/SIR_20111214T125945.mat: 0955ff6ad70a33dd40ac56d759b1318d2fe8a0863d20e2c94a41e829f76ac83f
    VP_data/Exp5/SS_20111214T094837.mat: 680c6a4e4e372a458984148748448ef4f849a575d56f1b62a745b1762c3b3c2e
    VP_data/Exp5/SS_20111218T161546.mat: cbeef618f2b41eb5ce5688aa31669cd70f1b4aeb83ae57796c387a2661ec44d9
    VP_data/Exp5/SS_20111219T153304.mat: 5d95feb16228054cadbc9817cfb1c39b8a50505f90773904edf35d3762e3dbf0
    VP_data/Exp5/TSA_20111214T143325.mat: f7b9bf9f5b79a15298177adf43ecc590f0bef97274ae98aed46566cd130106a1
    VP_data/Exp5/TSA_20111215T132139.mat: 6b4b9f81a71a29e6c6b144c9bc539cd59aff9361e692134accf73b93a4e6274f
    VP_data/Exp5/TSA_20111216T142455.mat: e3fd92ef7147bce96ae886365257deea58ec5ace24cce7e6bfd49bbcc3f81b67
    VP_data/Exp5/WJM_20111212T135619.mat: b3296e52bfea644e72456bec8f01ac0e8e53b7c5becd1ee9a95a3270f471f8e1
