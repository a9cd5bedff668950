"""The fixed settings of each size and starting point, over those of `Recipe`."""

from manyways.workflows.request import Settings

# Word alignments are learnt from a sample, which says too little of a large corpus.
WITHOUT_ALIGNMENTS: Settings = {"guided_alignment": 0.0, "word_swapping": 0.0}
# Not for `tiny`: on a small corpus, translations go on improving long after the loss has stopped.
_PATIENT: Settings = {"patience": 10}

SIZES: dict[str, Settings] = {
    "tiny": {},
    "small": {"encoder_layers": 4, "decoder_layers": 3, "width": 256, "feed_forward_width": 1024}
    | {"vocabulary_size": 8000, "learning_rate": 2e-3, "batch_tokens": 3000}
    | WITHOUT_ALIGNMENTS
    | _PATIENT,
    "base": {"encoder_layers": 6, "decoder_layers": 6, "width": 512, "feed_forward_width": 2048}
    | {"heads": 8, "vocabulary_size": 16_000, "learning_rate": 1e-3, "batch_tokens": 8000}
    | WITHOUT_ALIGNMENTS
    | _PATIENT,
}

PUBLISHED_SAMPLING: Settings = {
    "smrt_top_k": 100,
    "smrt_temperature": 1.0,
    "smrt_known_pieces_only": False,
    "smrt_faithful_only": False,
}

# For a teacher that only reads the reference. Untrained, it is too sure of the words that it sees.
ALONG_THE_REFERENCE: Settings = {"smrt_paths": 1, "smrt_temperature": 1.4}

# Khayrallah et al. (2020), and the README of their code.
PAPER: Settings = {
    "encoder_layers": 5,
    "decoder_layers": 5,
    "width": 512,
    "feed_forward_width": 2048,
    "heads": 2,
    "vocabulary_size": 4000,
    "joint_vocabulary": False,
    "share_teacher_vocabulary": True,
    "dropout": 0.4,
    "attention_dropout": 0.2,
    "activation_dropout": 0.2,
    "label_smoothing": 0.2,
    "name_swapping": 0.0,
    "guided_alignment": 0.0,
    "word_swapping": 0.0,
    "placeholders": 0.0,
    "head_start": False,
    "optimiser": "adamw",
    "learning_rate": 1e-3,
    "schedule": "inverse_sqrt",
    "warmup_updates": 4000,
    "weight_decay": 1e-4,
    "clip_norm": 0.0,
    "batch_tokens": 16_000,
    "epochs": 200,
    "monolingual_ratio": 1,
    "validation_pairs": 2000,
    "validate_every": None,
    "averaged_checkpoints": 1,
    "smrt": "exact",
    "smrt_coin": "batch",
    **PUBLISHED_SAMPLING,
    "beam": 5,
    "length_penalty": 1.2,
}

FINE_TUNING: Settings = {
    "learning_rate": 1e-3,
    "warmup_updates": 20,
    "word_swapping": 0.0,
    **_PATIENT,
}

# Dropout is slow in these networks, and a fine-tuning that a CPU can afford sees little text twice.
PRETRAINED: Settings = {
    "dropout": 0.0,
    "label_smoothing": 0.0,
    "name_swapping": 0.0,
    "guided_alignment": 0.0,
    "word_swapping": 0.0,
    "freeze_embeddings": True,
    "context_method": "joined",
    "optimiser": "adamw",
    "learning_rate": 3e-4,
    "warmup_updates": 30,
    "weight_decay": 0.0,
    "batch_tokens": 500,
    "epochs": 10,
    "validation_pairs": 200,
    "patience": 3,
    "averaged_checkpoints": 2,
}

# docs/parents.md gives the reasons.
FROM_A_PARENT: Settings = {
    "freeze_embeddings": True,
    "freeze_decoder": True,
    "dropout": 0.2,
    "piece_splitting": 0.2,
    "guided_alignment": 0.0,
    "optimiser": "adamw",
    "relative_rates": True,
    "learning_rate": 3e-3,
    "embedding_rate_factor": 10.0,
    "warmup_updates": 30,
    "weight_decay": 0.0,
    "batch_tokens": 800,
    "choose_monolingual": True,
    "validation_pairs": 500,
    "averaged_checkpoints": 1,
    "length_penalty": 1.5,
}
