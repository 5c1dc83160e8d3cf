title: spacy-ehian
description: >
  Train the paper's model on Snopes (`all`), reproduce the paper's tables (`paper`), or
  rebuild the default model (`default-model`).

vars:
  system: ehian
  fold: 0
  gpu_id: -1
  weights: spacy_ehian/pipeline/default.safetensors
  ranker: spacy_ehian/pipeline/default.ranker.safetensors

directories: [assets, corpus, metrics, packages, training]

workflows:
  all: [fetch, convert, train, evaluate, audit]
  paper: [fetch, fetch-politifact, run-paper, report-paper]
  default-model: [fetch-evidence, convert-evidence, generate, train-default, train-ranker, evaluate-default]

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
      - python -m benchmarks.paper assets corpus/paper benchmarks/results/paper.json

  - name: report-paper
    help: Rewrite the tables and the plot of docs/paper.md
    script:
      - python -m benchmarks.paper.report benchmarks/results/paper.json docs/paper.md

  - name: fetch-evidence
    help: Download the evidence sets if need be, and check them
    script:
      - >-
        python -m scripts.assets assets/scifact assets/citation-integrity
        assets/climate-fever assets/fm2 assets/healthver assets/wice
        assets/fever-symmetric assets/averitec

  - name: convert-evidence
    help: Write their train, dev and test parts, and the training mixture
    script:
      - python -m scripts.corpora evidence assets corpus/evidence

  - name: generate
    help: Add model-labelled examples to the mixture
    script:
      - python -m scripts.generation.generate corpus/evidence 50000

  - name: train-default
    help: Train the shipped weights. An interrupted run goes on where it stopped
    script:
      - >-
        python -m scripts.default_model.train configs/default.cfg corpus/evidence
        training/checkpoints "${vars.weights}" --gpu-id ${vars.gpu_id}

  - name: train-ranker
    help: Train the shipped ranker, which chooses the sentences to read
    script:
      - python -m scripts.default_model.train_ranker corpus/evidence "${vars.ranker}"

  - name: evaluate-default
    help: Score them on the test parts, beside the peer and a linear probe
    script:
      - >-
        python -m benchmarks.reading corpus/evidence benchmarks/results/reading.json
        --weights "${vars.weights}" --gpu-id ${vars.gpu_id}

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
