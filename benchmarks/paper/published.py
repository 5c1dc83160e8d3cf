"""Macro F1 as Wu et al. (2020) give it, on Snopes and on PolitiFact in three classes."""

MACRO_F1 = {
    "svm": (0.649, 0.421),
    "cnn": (0.636, 0.402),
    "lstm": (0.642, 0.413),
    "declare": (0.695, 0.443),
    "han": (0.759, 0.487),
    "han-ba": (0.738, 0.471),
    "ehian": (0.784, 0.509),
    "ehian-full": (0.784, 0.509),
    "ehian-no-iil": (0.702, 0.462),
    "ehian-no-gil": (0.683, 0.455),
    "ehian-no-interact": (0.761, 0.492),
    "ehian-no-avg": (0.761, 0.481),
    # This is from Table 3. Table 2 gives the same model, as -Affine, .757 and .486.
    "ehian-concatenation": (0.755, 0.475),
    "ehian-addition": (0.751, 0.477),
    "ehian-heuristics": (0.758, 0.481),
    "ehian-affine": (0.760, 0.483),
    "ehian-gate": (0.766, 0.489),
    "ehian-gate-concatenation": (0.773, 0.495),
}
