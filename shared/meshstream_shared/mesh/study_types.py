"""The publication types that say what kind of study a paper reports."""

STUDY_TYPES = {
    "Randomized Controlled Trial": "D016449",
    "Review": "D016454",
    "Systematic Review": "D000078182",
    "Meta-Analysis": "D017418",
    "Case Reports": "D002363",
    "Multicenter Study": "D016448",
    "Observational Study": "D064888",
    "Clinical Trial, Phase I": "D017426",
    "Clinical Trial, Phase II": "D017427",
    "Clinical Trial, Phase III": "D017428",
}
"""The UI of each, by the name that citations carry."""

FIRST_YEARS = {"Observational Study": 2014}
"""NLM did not go back to give this type to older papers."""
