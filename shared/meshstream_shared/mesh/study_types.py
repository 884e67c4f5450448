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

SPLIT_FROM = {
    "Systematic Review": "Review",
    "Scoping Review": "Review",
    "Network Meta-Analysis": "Meta-Analysis",
}
"""Types that NLM added from FIRST_SPLIT on, and the one that indexers gave such a paper before.

NLM has gone back to retag older papers, and only early exports of those keep the broader type.
"""
FIRST_SPLIT = 2019
