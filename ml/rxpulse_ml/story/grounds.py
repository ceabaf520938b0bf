"""Which sentence gives each reason for stopping. It is often not the one that shows the stop."""

from collections.abc import Callable

from rxpulse_ml.story.findings import REASONS, Ground, Story
from rxpulse_ml.story.outputs import STOP_REASONS, Answer
from rxpulse_ml.text.sentences import sentence_spans

# A sentence by itself seldom shows a stop, and without one the network gives no reason.
_STOP = " I stopped taking it."
_MOST_READ_AGAIN = 20  # sentences nearest to the stop; each costs a run of the network


def with_grounds_placed(story: Story, text: str, ask: Callable[[str], Answer]) -> Story:
    """`ask` runs the network on another text about the same drug."""
    course = story.course
    if not course.grounds or len(sentences := sentence_spans(text)) < 2:
        return story
    effects = [mention.start for mention in story.mentions if mention.status == "experienced"]

    def placed(ground: Ground) -> Ground:
        if ground.reason == "finished":
            return ground  # the stop is its own reason
        if ground.reason == "side_effects":
            # The nearest to the stop. A cause mostly comes first.
            near = min(effects, key=lambda at: max(course.start - at, 2 * (at - course.end), 0), default=-1)
            start, end = next((span for span in sentences if span[0] <= near < span[1]), ground[:2])
        else:
            column = STOP_REASONS.start + REASONS.index(ground.reason)
            nearest = sorted(sentences, key=lambda span: abs(span[0] - course.start))[:_MOST_READ_AGAIN]
            start, end = max(nearest, key=lambda span: ask(text[slice(*span)] + _STOP).whole[column])
        return ground._replace(start=start, end=end)

    return story._replace(course=course._replace(grounds=tuple(map(placed, course.grounds))))
