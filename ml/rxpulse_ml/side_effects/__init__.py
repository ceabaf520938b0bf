"""Side effects in patients' own words. `extract` finds them; `vocabulary` names them."""
