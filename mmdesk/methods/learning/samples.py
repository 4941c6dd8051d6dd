from mmdesk.i18n import msg
from mmdesk.methods import Sample

_TEA_WORDS = (msg("Batch", "tea"), msg("Polyphenols"), msg("Amino acids"), msg("Caffeine"), msg("Moisture"))
TEA_FEATURES = ["Polyphenols", "Amino acids", "Caffeine", "Moisture"]
TEA = Sample(
    "tea_batches",
    msg("The chemistry of tea batches"),
    words=(*_TEA_WORDS, msg("Tea type"), msg("Green tea"), msg("Oolong"), msg("Black tea")),
)
NEW_TEA = Sample("tea_batches_unknown", msg("Tea batches of unknown type"), words=_TEA_WORDS)
TEA_OPTIONS = {"target": "Tea type", "features": TEA_FEATURES, "label": "Batch"}

BUILDING = Sample(
    "building_power",
    msg("An office building's daily power use"),
    words=(
        msg("Temperature"),
        msg("Humidity"),
        msg("Day type"),
        msg("Workday"),
        msg("Holiday"),
        msg("Power use"),
    ),
)
BUILDING_OPTIONS = {"target": "Power use", "features": ["Temperature", "Humidity", "Day type"]}

LOANS = Sample(
    "loan_decisions",
    msg("Decisions on loan applications"),
    words=(
        msg("Employment", "applicant"),
        msg("Salaried"),
        msg("Self-employed"),
        msg("Unemployed"),
        msg("Housing"),
        msg("Owner", "housing"),
        msg("Tenant"),
        msg("Credit record"),
        msg("Clean", "credit"),
        msg("Late payments"),
        msg("Monthly income"),
        msg("Decision", "loan"),
        msg("Approved"),
        msg("Declined"),
    ),
)
LOAN_CATEGORIES = ["Employment", "Housing", "Credit record"]

REVIEWS = Sample(
    "takeaway_reviews",
    msg("Takeaway reviews in Chinese and English"),
    words=(msg("Review", "customer"), msg("Sentiment"), msg("Praise"), msg("Complaint")),
)
SCREENING = Sample(
    "screening_markers",
    msg("Two blood markers and the diagnosis"),
    words=(msg("Marker A"), msg("Marker B"), msg("Diseased")),
)
