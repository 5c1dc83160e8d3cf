title: spacy-ehian
description: >
  Train the paper's model on Snopes (`all`), reproduce the paper's tables (`paper`), or
  rebuild the shipped weights (`default-model`, `multilingual-model`).

vars:
  system: ehian
  fold: 0
  gpu_id: -1
  recipe: configs/default.cfg
  defend_content: assets/defend-politifact/politifact_content_no_ignore.tsv
  defend_comments: assets/defend-politifact/politifact_comment_no_ignore.tsv
  weights: spacy_ehian/pipeline/default.safetensors
  multilingual_recipe: configs/multilingual.cfg
  multilingual_weights: spacy_ehian/pipeline/multilingual.safetensors

directories: [assets, corpus, metrics, packages, training]

workflows:
  all: [fetch, convert, train, evaluate, audit]
  paper: [fetch, fetch-politifact, run-paper, report-paper]
  default-model:
    - fetch-evidence
    - convert-evidence
    - fetch-answers
    - convert-answers
    - generate
    - train-default
    - refit-default
    - calibrate-default
    - evaluate-default
  multilingual-model:
    - fetch-evidence
    - convert-evidence
    - fetch-answers
    - convert-answers
    - convert-languages
    - generate
    - train-multilingual
    - calibrate-multilingual
    - evaluate-multilingual

commands:
  - name: fetch
    help: Download the Snopes folds and the source tables if need be, and check them
    script:
      - python -m scripts.assets assets/popat/snopes assets/sources

  - name: convert
    help: Write one fold as claim files
    script:
      - python -m scripts.corpora fold snopes assets corpus/snopes --number ${vars.fold}
    deps: [assets/popat/snopes]
    outputs: [corpus/snopes]

  - name: train
    help: Train a system; by default, the paper's model
    script:
      - python -m spacy_ehian config "${vars.system}" configs/benchmark.cfg -o training/config.cfg
      - >-
        python -m spacy train training/config.cfg --output training --gpu-id ${vars.gpu_id}
        --paths.train corpus/snopes/train.jsonl --paths.dev corpus/snopes/dev.jsonl
    deps: [configs/benchmark.cfg, corpus/snopes, assets/sources]
    outputs: [training/model-best]

  - name: evaluate
    help: Score it on the fold's test set
    script:
      - >-
        python -m spacy_ehian evaluate training/model-best corpus/snopes/test.jsonl
        --output metrics/snopes.json --gpu-id ${vars.gpu_id}
    deps: [training/model-best, corpus/snopes]
    outputs: [metrics/snopes.json]

  - name: audit
    help: Say whether it uses the claim, the articles and the sources
    script:
      - >-
        python -m spacy_ehian audit training/model-best corpus/snopes/test.jsonl
        --output metrics/audit.json --gpu-id ${vars.gpu_id}
    deps: [training/model-best, corpus/snopes]
    outputs: [metrics/audit.json]

  - name: package
    help: Make an installable package of the trained pipeline
    script:
      - python -m spacy package training/model-best packages --name ehian_snopes --force
    deps: [training/model-best]

  - name: fetch-politifact
    help: Download the PolitiFact folds and the files that hold their ratings
    script:
      - python -m scripts.assets assets/popat/politifact assets/liar

  - name: run-paper
    help: Train every system on every fold. Finished runs are not done again
    script:
      - >-
        python -m benchmarks.paper assets corpus/paper benchmarks/results/paper.json
        --gpu-id ${vars.gpu_id}

  - name: report-paper
    help: Rewrite the tables and the plot of docs/paper.md
    script:
      - python -m benchmarks.paper.report benchmarks/results/paper.json docs/paper.md

  - name: convert-defend
    help: Write dEFEND's news and comments, which you supply, as claim files
    script:
      - python -m scripts.corpora defend "${vars.defend_content}" "${vars.defend_comments}" corpus/defend

  - name: fetch-evidence
    help: Download the evidence sets if need be, and check them
    script:
      - >-
        python -m scripts.assets assets/scifact assets/citation-integrity
        assets/climate-fever assets/fm2 assets/healthver assets/wice
        assets/fever-symmetric assets/averitec

  - name: convert-evidence
    help: Write their train, dev and test parts
    script:
      - python -m scripts.corpora evidence assets corpus/evidence

  - name: fetch-answers
    help: Download the sets of generated text, tables and statements, and check them
    script:
      - >-
        python -m scripts.assets assets/ragtruth assets/vitaminc assets/defacto assets/bump
        assets/factcg assets/begin assets/claimbuster assets/contractnli assets/infotabs
        assets/tabfact assets/qags assets/attributionbench assets/tofueval assets/memerag

  - name: convert-answers
    help: Write their train, dev and test parts
    script:
      - python -m scripts.corpora answers assets corpus/answers

  - name: convert-languages
    help: Write MEMERAG's English, German and Spanish sentences, which are never trained on
    script:
      - python -m scripts.corpora languages assets corpus/languages

  - name: generate
    help: Write the training mixture, with its model-labelled examples
    script:
      - python -m scripts.generation.generate corpus assets

  - name: train-default
    help: Train the shipped weights. An interrupted run goes on where it stopped
    script:
      - >-
        python -m scripts.default_model.train "${vars.recipe}" corpus training/checkpoints
        "${vars.weights}" --gpu-id ${vars.gpu_id}

  - name: refit-default
    help: Teach the trained weights further kinds of example, with the encoder frozen
    script:
      - python -m scripts.default_model.refit "${vars.recipe}" corpus "${vars.weights}"

  - name: calibrate-default
    help: Calibrate the weights on the dev parts. It keeps all that was trained
    script:
      - >-
        python -m scripts.default_model.calibrate "${vars.recipe}" corpus "${vars.weights}"
        --gpu-id ${vars.gpu_id}

  - name: evaluate-default
    help: Score them on the test parts
    script:
      - >-
        python -m benchmarks.accuracy corpus benchmarks/results/accuracy.json
        --weights "${vars.weights}" --gpu-id ${vars.gpu_id} --limit 200 --limited tofueval
        --limited ragtruth-summaries --limited ragtruth-records --limited infotabs

  - name: train-multilingual
    help: Train the weights for other languages, on the same English mixture
    script:
      - >-
        python -m scripts.default_model.train "${vars.multilingual_recipe}" corpus
        training/multilingual-checkpoints "${vars.multilingual_weights}" --gpu-id ${vars.gpu_id}

  - name: calibrate-multilingual
    help: Calibrate them on the English dev parts
    script:
      - >-
        python -m scripts.default_model.calibrate "${vars.multilingual_recipe}" corpus
        "${vars.multilingual_weights}" --gpu-id ${vars.gpu_id}

  - name: evaluate-multilingual
    help: Score them on MEMERAG, beside the English model and the bare encoder
    script:
      - >-
        python -m benchmarks.languages corpus benchmarks/results/languages.json
        --weights "${vars.multilingual_weights}" --english-weights "${vars.weights}"
        --gpu-id ${vars.gpu_id}

  - name: speed
    help: Time the default model beside the peer, on an idle machine
    script:
      - python -m benchmarks.speed --gpu-id ${vars.gpu_id}

# Those marked extra are not needed by `all`. Licences are in docs/model.md and docs/paper.md.
assets:
  - dest: assets/popat/snopes/dev.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/Snopes/json/dev.json
    checksum: "6d7f43693a5aff257d03a053ba37a749"
  - dest: assets/popat/snopes/test_0.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/Snopes/json/5fold/test_0.json
    checksum: "8d11617987ed36a5e891299cfbdf21f9"
  - dest: assets/popat/snopes/test_1.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/Snopes/json/5fold/test_1.json
    checksum: "3a0ff2ee562ac7ac16f88018adbf0068"
  - dest: assets/popat/snopes/test_2.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/Snopes/json/5fold/test_2.json
    checksum: "f65aed1c31e56e9bdc80af212cfe9050"
  - dest: assets/popat/snopes/test_3.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/Snopes/json/5fold/test_3.json
    checksum: "eb1d80a6ef734c099757acf2de5d5a3e"
  - dest: assets/popat/snopes/test_4.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/Snopes/json/5fold/test_4.json
    checksum: "14ff9c83a2737038904fa4115d75d0b3"
  - dest: assets/sources/domain_pc1.csv
    url: https://raw.githubusercontent.com/hauselin/domain-quality-ratings/5671d57e545e48225ef2cbf559a6ab7f8f77a9de/data/domain_pc1.csv
    checksum: "3bd108303ebcee0124bd6973c5dfec19"
  - dest: assets/sources/top-100000-domains
    url: https://raw.githubusercontent.com/zer0h/top-1000000-domains/17c411bf16f0795f67817cc528dd42075cbbc91d/top-100000-domains
    checksum: "3aec0c750c6f4c1f7c9452518a1ae963"
  - dest: assets/sources/ifcn-signatories.txt
    url: https://raw.githubusercontent.com/IFCN/verified-signatories/f981260605636de372b6f9d6fb4724320f3cd51d/list
    checksum: "dbdd8e4dfc2ad1c46f3a069c14e78150"
  - dest: assets/scifact/claims_train.jsonl
    url: https://raw.githubusercontent.com/jedick/MLE-capstone-project/667a81990e0613998e8c3856603487269f21e91d/data/scifact/claims_train.jsonl
    checksum: "edc710b543f0d25e49d98a5fa6e57041"
    extra: true
  - dest: assets/scifact/claims_dev.jsonl
    url: https://raw.githubusercontent.com/jedick/MLE-capstone-project/667a81990e0613998e8c3856603487269f21e91d/data/scifact/claims_dev.jsonl
    checksum: "57ffcf39f861af201640dfe436614c3b"
    extra: true
  - dest: assets/scifact/corpus.jsonl
    url: https://raw.githubusercontent.com/jedick/MLE-capstone-project/667a81990e0613998e8c3856603487269f21e91d/data/scifact/corpus.jsonl
    checksum: "b49699b50599bf0f4701904d5a62119f"
    extra: true
  - dest: assets/citation-integrity/claims_train.jsonl
    url: https://raw.githubusercontent.com/jedick/MLE-capstone-project/667a81990e0613998e8c3856603487269f21e91d/data/citint/claims_train.jsonl
    checksum: "bd784fa92375dde554bdb99dbfddc5d7"
    extra: true
  - dest: assets/citation-integrity/claims_dev.jsonl
    url: https://raw.githubusercontent.com/jedick/MLE-capstone-project/667a81990e0613998e8c3856603487269f21e91d/data/citint/claims_dev.jsonl
    checksum: "878f28a767341555da8f6a7ecaf7f454"
    extra: true
  - dest: assets/citation-integrity/corpus.jsonl
    url: https://raw.githubusercontent.com/jedick/MLE-capstone-project/667a81990e0613998e8c3856603487269f21e91d/data/citint/corpus.jsonl
    checksum: "88f48fbf04da1c0df677966fdf27e666"
    extra: true
  - dest: assets/climate-fever/climate-fever.jsonl
    url: https://raw.githubusercontent.com/tdiggelm/climate-fever-dataset/03de61617b10a5c1935f8e08bb0e8ac1ee775356/dataset/climate-fever.jsonl
    checksum: "48c7c34581095545e09b6adf2a297395"
    extra: true
  - dest: assets/fm2/dev.jsonl
    url: https://raw.githubusercontent.com/google-research/fool-me-twice/d9db753e5acf91c0d9bf543db327ab655661eb94/dataset/dev.jsonl
    checksum: "b8189226e71ecb43329bf2a55ac29454"
    extra: true
  - dest: assets/healthver/healthver_dev.csv
    url: https://raw.githubusercontent.com/sarrouti/HealthVer/b20ac99ceed62f5264a319fa25a854df1668d85b/data/healthver_dev.csv
    checksum: "5fd2b2b86d735e0e8d44f9269f5b1a51"
    extra: true
  - dest: assets/wice/dev.jsonl
    url: https://raw.githubusercontent.com/ryokamoi/wice/ddeb6c183665e2a20c5f03c5aa07f03888b9870f/data/entailment_retrieval/claim/dev.jsonl
    checksum: "6c68ba0edb7fd4aac310db3771f3b6b9"
    extra: true
  - dest: assets/fever-symmetric/fever_symmetric_dev.jsonl
    url: https://raw.githubusercontent.com/TalSchuster/FeverSymmetric/fa25d17e73ea0694edc78133ec654b9f32f6db73/symmetric_v0.2/fever_symmetric_dev.jsonl
    checksum: "d59ef7a5ae3b951fd84afcf4e98bfc6d"
    extra: true
  - dest: assets/averitec/dev.json
    url: https://raw.githubusercontent.com/MichSchli/AVeriTeC/7c62d1ec8df3fb560d6efe2b85fa191135636f81/data/dev.json
    checksum: "8fe07c6e7d8c2bcedc85f3eb450b6f63"
    extra: true
  - dest: assets/popat/politifact/dev.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/PolitiFact/json/dev.json
    checksum: "1f77db1e24e9953f73b17d10c6e270fe"
    extra: true
  - dest: assets/popat/politifact/test_0.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/PolitiFact/json/5fold/test_0.json
    checksum: "a02738ca55aaebab9923b8803965dae5"
    extra: true
  - dest: assets/popat/politifact/test_1.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/PolitiFact/json/5fold/test_1.json
    checksum: "591dc6c1b4fc9b5f2a8f311410e8f485"
    extra: true
  - dest: assets/popat/politifact/test_2.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/PolitiFact/json/5fold/test_2.json
    checksum: "b2be5b37975533e53b9e6bf1d006fe80"
    extra: true
  - dest: assets/popat/politifact/test_3.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/PolitiFact/json/5fold/test_3.json
    checksum: "59ede6ae0827445f31f10ef063ddb35a"
    extra: true
  - dest: assets/popat/politifact/test_4.json
    url: https://raw.githubusercontent.com/nguyenvo09/EACL2021/cbe8eea1a910f6c0857b44df39261090d3bc2dda/formatted_data/declare/PolitiFact/json/5fold/test_4.json
    checksum: "6defe8afc9873095c310db37444ae4ff"
    extra: true
  - dest: assets/liar/train.tsv
    url: https://raw.githubusercontent.com/thiagorainmaker77/liar_dataset/b6f55d759d525f7150637fcdbc2c517d049408b7/train.tsv
    checksum: "735058b28189e774d7a7a12334cb8219"
    extra: true
  - dest: assets/liar/valid.tsv
    url: https://raw.githubusercontent.com/thiagorainmaker77/liar_dataset/b6f55d759d525f7150637fcdbc2c517d049408b7/valid.tsv
    checksum: "41e0cf170bbb85bb15eb6d3267c9cd22"
    extra: true
  - dest: assets/liar/test.tsv
    url: https://raw.githubusercontent.com/thiagorainmaker77/liar_dataset/b6f55d759d525f7150637fcdbc2c517d049408b7/test.tsv
    checksum: "394cd917733276391ceac6ac7542ebe0"
    extra: true
  - dest: assets/liar/politifact.csv
    url: https://raw.githubusercontent.com/yonaeisenberg/ITCFinalProject/b666509b62c3d5a48cb69d1e9298afb4d23e968c/politifact.csv
    checksum: "37f3bc644340c73a1f4233cf8a97aae3"
    extra: true
  - dest: assets/ragtruth/qa-train/QA.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/QA.jsonl
    checksum: "2dc0b7b1629f66d61a7a29f81260c8ae"
    extra: true
  - dest: assets/ragtruth/qa-train/mistral-7B-instruct_hallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/mistral-7B-instruct_hallucination.jsonl
    checksum: "b4e9eab5b12c00648965b3289076c14d"
    extra: true
  - dest: assets/ragtruth/qa-train/mistral-7B-instruct_nonhallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/mistral-7B-instruct_nonhallucination.jsonl
    checksum: "3e8e4d40ee619e6da9e42dc9dd107d90"
    extra: true
  - dest: assets/ragtruth/qa-train/response_llama_13b_hallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/response_llama_13b_hallucination.jsonl
    checksum: "d11de27cdb5a8322a684e47a51acebd1"
    extra: true
  - dest: assets/ragtruth/qa-train/response_llama_13b_nonhallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/response_llama_13b_nonhallucination.jsonl
    checksum: "3e00486c09d75f3c6344e3d565321d2a"
    extra: true
  - dest: assets/ragtruth/qa-train/response_llama_70b_hallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/response_llama_70b_hallucination.jsonl
    checksum: "bd43fa87f50b6034b11dacce3152218b"
    extra: true
  - dest: assets/ragtruth/qa-train/response_llama_70b_nonhallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/response_llama_70b_nonhallucination.jsonl
    checksum: "d6d60f5cca3954f24c6bbbf22c22330c"
    extra: true
  - dest: assets/ragtruth/qa-train/response_llama_7b_hallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/response_llama_7b_hallucination.jsonl
    checksum: "767f1edc5f05e561a23c57983efd1123"
    extra: true
  - dest: assets/ragtruth/qa-train/response_llama_7b_nonhallucination.jsonl
    url: https://raw.githubusercontent.com/Tomsawyerhu/LRP4RAG/c4396d78efccfa0c3be21d4995d6ff0089ef98f1/data/response_llama_7b_nonhallucination.jsonl
    checksum: "413cc5118b2c447b1e006fecc414f76d"
    extra: true
  - dest: assets/ragtruth/test/QA-test.jsonl
    url: https://raw.githubusercontent.com/gzxiong/RAGLens/0e486fd74b4a7668d028c767f487b6f3f949f240/data/RAGTruth/QA-test.jsonl
    checksum: "fac80bf869558fb77b7bb56ff194897c"
    extra: true
  - dest: assets/ragtruth/test/ragtruth_data2txt.jsonl
    url: https://raw.githubusercontent.com/vectara/FaithJudge/ca35eb45d0d32cffd5ddc2d6513c4e8342cb9f5d/eval_data/ragtruth_data2txt.jsonl
    checksum: "467b63a3d0ffe87755722feb13dfa6c8"
    extra: true
  - dest: assets/ragtruth/test/ragtruth_summary.jsonl
    url: https://raw.githubusercontent.com/vectara/FaithJudge/ca35eb45d0d32cffd5ddc2d6513c4e8342cb9f5d/eval_data/ragtruth_summary.jsonl
    checksum: "b08da0dee161196f13aa37d06d2b2966"
    extra: true
  - dest: assets/vitaminc/vitaminc_real.zip
    url: https://raw.githubusercontent.com/TalSchuster/talschuster.github.io/152c9639f1e33ca295d0776b618c17884088f72f/static/vitaminc_real.zip
    checksum: "3e798e4cdd9e2776066334f6002d1926"
    extra: true
  - dest: assets/vitaminc/vitaminc_synthetic.zip
    url: https://raw.githubusercontent.com/TalSchuster/talschuster.github.io/152c9639f1e33ca295d0776b618c17884088f72f/static/vitaminc_synthetic.zip
    checksum: "fdf849b7540eaae4b81a3b7a6028fad0"
    extra: true
  - dest: assets/defacto/test.jsonl
    url: https://raw.githubusercontent.com/microsoft/DeFacto/a7e70a2fab6b6953f88a2e56d5b14feb4ff5beef/data/test.jsonl
    checksum: "d5962bf543d32447ce57eea4fb5cde61"
    extra: true
  - dest: assets/defacto/train.jsonl
    url: https://raw.githubusercontent.com/microsoft/DeFacto/a7e70a2fab6b6953f88a2e56d5b14feb4ff5beef/data/train.jsonl
    checksum: "9cce34e04f5f74d252e1dcd6fcc2d35c"
    extra: true
  - dest: assets/defacto/val.jsonl
    url: https://raw.githubusercontent.com/microsoft/DeFacto/a7e70a2fab6b6953f88a2e56d5b14feb4ff5beef/data/val.jsonl
    checksum: "c99715db32a8b6eb3ecd441f5f4d4683"
    extra: true
  - dest: assets/bump/task1_dataset.json
    url: https://raw.githubusercontent.com/dataminr-ai/BUMP/86327f14b9e0c16a364a3793b8a622dc703d22fd/data/task1_dataset.json
    checksum: "b0e9f903316c7e10a0ff6cc423aa2599"
    extra: true
  - dest: assets/bump/task2_dataset.json
    url: https://raw.githubusercontent.com/dataminr-ai/BUMP/86327f14b9e0c16a364a3793b8a622dc703d22fd/data/task2_dataset.json
    checksum: "d2f1971061f02a589ca694058f33342a"
    extra: true
  - dest: assets/factcg/CG2C_doc.json
    url: https://raw.githubusercontent.com/derenlei/FactCG/41f185413312ed9b3904ec03963fe899693498e0/data/training_stage2/CG2C_doc.json
    checksum: "41018b8234b5b6ee87f9d1df3a7516eb"
    extra: true
  - dest: assets/begin/begin_dev_wow.tsv
    url: https://raw.githubusercontent.com/google/BEGIN-dataset/6e65f0d5a1ed1b9574643a7640ff1678d4e979b5/wow/begin_dev_wow.tsv
    checksum: "f4b7e5cb294387ea6b8fb3ada322a96c"
    extra: true
  - dest: assets/begin/begin_test_wow.tsv
    url: https://raw.githubusercontent.com/google/BEGIN-dataset/6e65f0d5a1ed1b9574643a7640ff1678d4e979b5/wow/begin_test_wow.tsv
    checksum: "c33b6c65a9e8f8c4ebea7528842592f9"
    extra: true
  - dest: assets/begin/begin_dev_cmu.tsv
    url: https://raw.githubusercontent.com/google/BEGIN-dataset/6e65f0d5a1ed1b9574643a7640ff1678d4e979b5/cmu-dog/begin_dev_cmu.tsv
    checksum: "f27736ea56332efac59673eaf38a1c62"
    extra: true
  - dest: assets/claimbuster/test.json
    url: https://raw.githubusercontent.com/idirlab/claimspotter/f924a4c3debbdc498cfa9b4efd2528ac95b78121/data/two_class/test.json
    checksum: "188334a9bf1dbcf5164ec2fb352bdbaf"
    extra: true
  - dest: assets/claimbuster/train.json
    url: https://raw.githubusercontent.com/idirlab/claimspotter/f924a4c3debbdc498cfa9b4efd2528ac95b78121/data/two_class/train.json
    checksum: "2e74b4c7b5bece01cfaf94ae4774344c"
    extra: true
  - dest: assets/contractnli/dev.json
    url: https://raw.githubusercontent.com/TAOC0002/contract-nli/5f8ba82dde87a5b9019b518652ea4c41edf456d8/data/contract-nli/dev.json
    checksum: "f76e6d687a40cca528129f8e8d47b69d"
    extra: true
  - dest: assets/contractnli/train_truncated.json
    url: https://raw.githubusercontent.com/TAOC0002/contract-nli/5f8ba82dde87a5b9019b518652ea4c41edf456d8/data/contract-nli/train_truncated.json
    checksum: "1d7b6defe0735868b606def8a75391b7"
    extra: true
  - dest: assets/infotabs/infotabs_dev.tsv
    url: https://raw.githubusercontent.com/infotabs/infotabs/34e7dc0900a0d861ad62be3d7371d8eb0aace4fe/data/maindata/infotabs_dev.tsv
    checksum: "fcdaa2b1113edea1e426247b971a3dbb"
    extra: true
  - dest: assets/infotabs/infotabs_test_alpha1.tsv
    url: https://raw.githubusercontent.com/infotabs/infotabs/34e7dc0900a0d861ad62be3d7371d8eb0aace4fe/data/maindata/infotabs_test_alpha1.tsv
    checksum: "e22338cd90c99564c924cfd75ae36757"
    extra: true
  - dest: assets/infotabs/infotabs_train.tsv
    url: https://raw.githubusercontent.com/infotabs/infotabs/34e7dc0900a0d861ad62be3d7371d8eb0aace4fe/data/maindata/infotabs_train.tsv
    checksum: "f3a67500117ad7d7552405cd525ecaad"
    extra: true
  - dest: assets/tabfact/val_examples.json
    url: https://raw.githubusercontent.com/wenhuchen/Table-Fact-Checking/2ab782ba42b5808076ac91fec846473aa5315a79/tokenized_data/val_examples.json
    checksum: "41fb0b72ee1b703a781ab526fb635eed"
    extra: true
  - dest: assets/qags/mturk_cnndm.jsonl
    url: https://raw.githubusercontent.com/W4ngatang/qags/47798e9b63344e2d3fb4df2def6edc18e9402d30/data/mturk_cnndm.jsonl
    checksum: "f1e5dfb0c0048616b30b851768e1b3bf"
    extra: true
  - dest: assets/qags/mturk_xsum.jsonl
    url: https://raw.githubusercontent.com/W4ngatang/qags/47798e9b63344e2d3fb4df2def6edc18e9402d30/data/mturk_xsum.jsonl
    checksum: "5c2dbdc62beabb7a17ec5e7858a9405a"
    extra: true
  - dest: assets/attributionbench/test_ood_all_subset_balanced.jsonl
    url: https://raw.githubusercontent.com/OSU-NLP-Group/AttributionBench/b33329b29946b791649cf66d33e10b5a5bbdc44d/data/test_ood_all_subset_balanced.jsonl
    checksum: "9660ac9d70b94ab048c39cd27988e1d8"
    extra: true
  - dest: assets/tofueval/meetingbank_factual_eval_test.csv
    url: https://raw.githubusercontent.com/amazon-science/tofueval/ade0f385448e0ad25936091ffbb3df73fa62aeee/factual_consistency/meetingbank_factual_eval_test.csv
    checksum: "d4c60c342c4f165634cc39d9223edd53"
    extra: true
  - dest: assets/tofueval/MeetingBank_ambiguity_annotated.json
    url: https://raw.githubusercontent.com/amazon-science/madisse/ddb82764caae5172f09058dcb281671789d63e29/annotated_data/MeetingBank_ambiguity_annotated.json
    checksum: "0238907a78bf35879c1e557335642234"
    extra: true
  - dest: assets/memerag/de.jsonl
    url: https://raw.githubusercontent.com/amazon-science/MEMERAG/aa274f6e1faf8efed80ee41c3dbe24af0103a707/data/memerag/de.jsonl
    checksum: "4f8fe4f4e004843a18b0a3d4c9e14806"
    extra: true
  - dest: assets/memerag/en.jsonl
    url: https://raw.githubusercontent.com/amazon-science/MEMERAG/aa274f6e1faf8efed80ee41c3dbe24af0103a707/data/memerag/en.jsonl
    checksum: "f4a998b7d82c34fa2855501376d82a18"
    extra: true
  - dest: assets/memerag/es.jsonl
    url: https://raw.githubusercontent.com/amazon-science/MEMERAG/aa274f6e1faf8efed80ee41c3dbe24af0103a707/data/memerag/es.jsonl
    checksum: "cd3acebd90501129ef6a96998cd76cfb"
    extra: true

# Folders of small files. scripts/assets.py fetches those that the claims name, and checks them as one.
table_assets:
  - dest: assets/infotabs/tables
    url: https://raw.githubusercontent.com/infotabs/infotabs/34e7dc0900a0d861ad62be3d7371d8eb0aace4fe/data/tables/json
    checksum: "c46de265640653408a498fe84fa652ba"
  - dest: assets/tabfact/tables
    url: https://raw.githubusercontent.com/wenhuchen/Table-Fact-Checking/2ab782ba42b5808076ac91fec846473aa5315a79/data/all_csv
    checksum: "84692addeeed6fba5b71ac62ccd1a473"
