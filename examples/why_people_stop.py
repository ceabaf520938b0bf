"""Why do people stop a drug? Run it as `python why_people_stop.py REVIEWS_FILE DRUG`. It needs pandas."""

import sys
from tempfile import TemporaryDirectory

import rxpulse

file, drug = sys.argv[1:]

with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    store = rxpulse.open(folder)
    print(f"{store.import_file(file).added:,} reviews")

    course = store.course(drug)
    frame = course.to_pandas()
    reasons = frame[frame.part == "reasons"]
    print(reasons[["name", "reviews", "of", "share", "share_low", "share_high"]].to_string(index=False))

    # Every count carries the filters that list its reviews.
    commonest = course.answer.reasons[0]
    reviews = store.reviews(drug, **commonest.filters)
    print(f"\n{len(reviews):,} stopped for {commonest.name}. The newest:")
    for review in list(reviews)[:3]:
        print("-", review["text"])
