"""Invented reviews that tell a plain story, which any working reader must get right."""

COUGHED = "I took 10 mg and it gave me a dry cough. I stopped taking it and switched to losartan."
CONTENT = "I have been taking 20 mg for a year and it works well. It is cheap."
ARRIVED = "I switched from lisinopril because of the cough, and this works well for me."
BALDING = "This drug made my hair fall out."


def story_rows(*groups):
    """Each group is a drug, a text, its stars, a year and a count."""
    return [
        {
            "drug": drug,
            "text": text and f"{text} ({year}, {n})",
            "satisfaction": stars,
            "date": f"{year}-{n % 12 + 1:02}-{n // 12 + 1:02}",
            "sex": ("Female", "Male")[n % 2],
        }
        for drug, text, stars, year, count in groups
        for n in range(count)
    ]


TWO_DRUGS = story_rows(
    ("lisinopril", COUGHED, 1, 2020, 24),
    ("lisinopril", COUGHED, 1, 2021, 20),
    ("lisinopril", CONTENT, 5, 2022, 16),
    ("losartan", ARRIVED, 5, 2021, 36),
    ("losartan", BALDING, 2, 2022, 12),
)
