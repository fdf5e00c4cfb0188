# Experiment 7 of Shen & Ma (2019), Psychological Review 126:89: `./run shen-ma-2019-7`.
# Is the target tilted above or below vertical? The three distractors share one draw.
title: Shen & Ma (2019), Experiment 7
# Variable and equal precision, with and without the oblique effect, which can pass for variability.
models: [optimal+lapse+oblique, optimal+lapse+equal+oblique, optimal+lapse, optimal+lapse+equal]
mapping:
  from_path: "{subject}_{session}.mat"
  variable: data
  header: [target_deg, distractor_deg, response, "", "", "", ""]
  constants:
    task: categorization
    reference_deg: 0
    set_size: 4
    target_kappa: 10
    distractors: shared
    distractor_kappa: 10
  values:
    response: {-1: 0}
download:
  address: https://raw.githubusercontent.com/shenshan/variable_precision/c776d5f9c57ffe37813cf5dc69f83e0ef5ef4e6b
  folder: shen-ma-2019/source
  files:
    VP_data/Exp9/MBC_20130123T120500.mat: 4b451db63e9308d4fb66981f3d1b07ac2734fcbb2dbc25516eaad3e95dd30548
    VP_data/Exp9/MBC_20130129T171336.mat: 0015415005f091e831abbb454362a78b88963ea1c2f6b83444ee33aa546e5a4e
    VP_data/Exp9/MBC_20130131T180633.mat: 29ff5c5ed5cdb9d8215d8c4be9592845a0d9934f16a80b2da8fe8c4c3c935c90
    VP_data/Exp9/MG_20130130T145415.mat: 8c2ba3cc0d83312c7c8def6ddbccd57b9a0d36e938526a8310ed548869151a0e
    VP_data/Exp9/MG_20130205T155329.mat: a29e4000057582fee536e91dec0d1e935742f9abba48a9a76163612c88c9d48f
    VP_data/Exp9/MG_20130213T112222.mat: 3c6a0abf80a5af80ec4b75fcc595b21de85c09cbce346b4479100c6d61fc1410
    VP_data/Exp9/RC_20130422T160917.mat: ea08188f7dbbec755994eddec894bbf7b3031fb2a8a7de3ec8f339a65cfd2aa1
    VP_data/Exp9/RC_20130424T160630.mat: 623c2500bf46b226a99206e3611b91cbad5071eb2c7368129f426eca0fe96a96
    VP_data/Exp9/RC_20130507T142402.mat: bd79aaed6d0f8c91d2c0d3c1ea6c9f354ea4046cc167d854b6606403d66ce000
    VP_data/Exp9/SS_20121206T190652.mat: 802dd48ebeb4a4530af379beeced8f4694cab7d571bf2164588c13f17adfb111
    VP_data/Exp9/SS_20121207T105909.mat: ed703b5e784f8da1b6fc0ef95380648da34552e144572fa4313d3d373c50c5d6
    VP_data/Exp9/SS_20130130T171409.mat: 80652f05c3048f11820d4f432a927cf1becec5d85eb088e763f1658d2b5c6911
    VP_data/Exp9/WYZ_20130128T171106.mat: e0b285503e2876b7f24d690f0d80865d91634deb2faafc7adf40280f11f832f6
    VP_data/Exp9/WYZ_20130130T134304.mat: c76d06c87338a979d16d88d230c91d4128dbbee8c2cf0cb510dea1314b8f9aa3
    VP_data/Exp9/WYZ_20130131T154643.mat: 4fa8195b287a926ce43ec9c7b83eee86b1554eaed8c5879af0f791b17243a2ac
    VP_data/Exp9/XLM_20130201T142413.mat: e2d17823ee3a46516456c8d02e5bf6e94662d3c34f74ca1ac4439e26b4f50eb1
    VP_data/Exp9/XLM_20130216T105026.mat: cfd3cbddeab7865cbd9117dc00e1617729090840d5ded58eef9bcbf4ef3043f7
    VP_data/Exp9/XLM_20130217T112422.mat: 95b5ded8831d9624a3a2b90930e05e6d499a7f265c4e75b98ad822b707b0e6aa
    VP_data/Exp9/YC_20130110T135027.mat: bf2418cd0161242ac68c86cd786b26ae0a93172b38f641babcab89a1218b68fa
    VP_data/Exp9/YC_20130114T152931.mat: b73ada9fa0bda8184f4dbb01399521d9d0b6e343c51d4e7ade88d42e18861cd8
    VP_data/Exp9/YC_20130118T123853.mat: 1ed0160da123bb3f4aaec6ea1ebb020feab4ffc2a22a57c70247eb842ddb4e7d
    VP_data/Exp9/YL_20130412T145529.mat: ec70c7a2225df23ddcf75242b46998290291d3a37d1e0cc97284a2f29d527b9f
    VP_data/Exp9/YL_20130418T171656.mat: 48b8c8c7f2bf2e38fdcd15a0b2dd2d2103b355c1c30ce784c7e967f549e4e88a
    VP_data/Exp9/YL_20130419T184505.mat: fec393e521e4f098770150ea7eaf5a6492ad16748154a1289dc7638452c7a998
    VP_data/Exp9/YMH_20130422T141947.mat: 50cbfc07bddb7428921e9abb262ae501120d9fd7390bb2dc5e873e058335fe05
    VP_data/Exp9/YMH_20130423T150430.mat: 5a4f894953d2851915030b207730a2e25e9a9ccd5f5e07d8854259af54478672
    VP_data/Exp9/YMH_20130424T171428.mat: 9c6466b2be1b5eda4931a823f5e2cde86b4f7338085a3d4d601f47cf98b09454
    VP_data/Exp9/YZ_20130429T144800.mat: b51dd80d1b0add22dcf05167fa4adff9f586cd277e4cecc434f18abcb70bb558
    VP_data/Exp9/YZ_20130503T160423.mat: 66b06cf6843997121a42d61cec5c011564bfc6e3915fb69375aec93315cb509b
    VP_data/Exp9/YZ_20130506T172136.mat: 084182a5076a02dc39b9fd6e335971b8afa888375feea26b44c5a62cb251a4c9
