"""Check tags: the headings for species, sex and age that indexers consider for every article."""

HUMANS = "D006801"
ANIMALS = "D000818"
FEMALE = "D005260"
MALE = "D008297"
PREGNANCY = "D011247"
AGED = "D000368"
AGED_80 = "D000369"

SPECIES = {
    "D051379": "Mice",
    "D051381": "Rats",
    "D011817": "Rabbits",
    "D004285": "Dogs",
    "D002415": "Cats",
    "D002417": "Cattle",
    "D006224": "Cricetinae",
    "D006168": "Guinea Pigs",
    "D002642": "Chick Embryo",
}

# In years, from the first age up to but not including the second.
AGE_GROUPS = {
    "D007231": (0.0, 1 / 12),  # Infant, Newborn
    "D007223": (1 / 12, 2.0),  # Infant
    "D002675": (2.0, 6.0),  # Child, Preschool
    "D002648": (6.0, 13.0),  # Child
    "D000293": (13.0, 19.0),  # Adolescent
    "D055815": (19.0, 25.0),  # Young Adult
    "D000328": (19.0, 45.0),  # Adult
    "D008875": (45.0, 65.0),  # Middle Aged
    AGED: (65.0, 130.0),
    AGED_80: (80.0, 130.0),
}

CHECK_TAGS = (HUMANS, ANIMALS, FEMALE, MALE, PREGNANCY, *AGE_GROUPS, *SPECIES)

# A tag and the one that indexers always give with it. Chains come in order, narrowest first.
IMPLIED = (
    (AGED_80, AGED),
    (PREGNANCY, FEMALE),
    *((age, HUMANS) for age in AGE_GROUPS),
    *((species, ANIMALS) for species in SPECIES),
)
