"""What each weight is believed to be before any question is seen. A weight without a prior may take either sign."""

# fmt: off
PRIORS: dict[str, dict[str, float]] = {
    "importance": {"bias": 1, "information": 1},
    "ranking": {
        "engine": 2, "coverage": 1, "title": 1, "evidence": 0.1, "telling words": 1, "subject": 1, "in text": 1,
        "in one sentence": 2, "best line": 1, "line explained": 2, "in heading": 0.5, "neighbours": 0.6,
        "as typed": 3.5, "names": 0.5, "code missed": -3, "opposite": -1.5,
        "item explained": 2, "heading explained": 2, "words unmentioned": -0.3, "names mentioned": 0.3,
        "names unmentioned": -0.5, "trigger mentioned": 0.3, "trigger unmentioned": -0.3, "effect mentioned": 0.3,
        "symptom missed": -0.5, "symptom unreported": -0.5,
        "heading of first passage": 1, "question heading": 1, "guide": 2, "start of a guide": 2,
        "item for a general question": -1, "length": -1,
        "length for a ticket": -1, "fix for a fault": 0.5, "fix for a question": -0.5, "answer for a question": 0.5,
        "answer for a ticket": -0.3, "caveat": 1.2, "change": -0.3, "accepted": 1.5, "obsolete": -6,
        "other product": -2, "other component": -0.7, "likely component": 1, "other device": -3,
        "old release": -0.5, "has the fix": -1, "fixed long before": -1, "fixed later": 1, "fixed long after": -1,
        "fixed on this branch": 1, "meaning": 6,
    },
    "claim": {
        "bias": -4, "share of scores": 1.5, "margin": 2, "lead": 0.3, "found": 0.3, "coverage": 0.5,
        "line explained": 2, "explained": 1, "verbatim": 3, "a fix": 1, "unknown to the site": -1,
        "names unmentioned": -0.7, "trigger unmentioned": -0.5, "has the fix": -1.5, "meaning": 1,
        "closer in meaning": 1, "ranked by meaning": -0.5,
    },
    "reference": {
        "bias": -4, "share of scores": 2, "margin": 2, "found": 0.5, "coverage": 1.5, "in one sentence": 1,
        "line explained": 2, "explained": 1, "neighbours": 0.7, "name missed": -2.5, "unknown to the site": -1.5,
        "a report": -0.3, "a specific report": -1, "a general question": 1, "meaning": 1, "closer in meaning": 1,
        "ranked by meaning": -0.3,
    },
}
# fmt: on

# These keep their priors, because they must be decisive whatever a few questions suggest.
HELD = {
    "ranking": {"caveat", "opposite", "other device", "other product", "other component", "code missed", "as typed"},
    "reference": {"name missed", "unknown to the site"},
}
