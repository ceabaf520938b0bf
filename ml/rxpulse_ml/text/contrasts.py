"""Invented texts whose words point one way and whose meaning the other. Real reviews hold too few."""

import re
from random import Random

_PARTS = {
    "it": "it|{this}|{this}|{this}",
    "this": "this|this drug|this medicine|this medication|this pill|this product|this stuff|the patch",
    "cant": "I can't|I cannot|I can not|I couldn't|I could not|can't|cannot|I really can't|I just cannot",
    "lead": "Before {it}|Before I started {it}|Until last year|For years|A month ago|Last spring|Back then",
    "now": "Now|Today|These days|Since starting {it}|On {it}|This week|Two weeks in|And now|But now"
    "|Yesterday",
    "was_ill": "I could hardly {move}|I could not {move}|I could barely {move}|I was unable to {move}"
    "|I was in {pain}|I lived with {pain}|I {suffered}|I could not {move} for the {pain} in my {part}"
    "|the {pain} in my {part} kept me in bed|I could barely {move} because of my {part}",
    "was_well": "I felt {fine}|I was {fine}|I slept {soundly}|I {did}|I felt {fine} and slept {soundly}"
    "|I was {fine} and {did}|I had no pain at all|I had plenty of energy",
    "is_ill": "I can hardly {move}|I cannot {move}|I am in {pain}|I {suffer}|I {suffer} and {suffer}",
    "is_well": "I feel {fine}|I sleep {soundly}|I {did}|I {did} and {did}|I can {move} with ease|I {do}",
    "move": "walk|stand|climb the stairs|get out of bed|leave the house|dress myself|work|hold a cup|bend"
    "|drive",
    "pain": "agony|pain|misery|constant pain|terrible pain|burning pain",
    "part": "knees|back|hips|feet|hands|shoulder|legs|joints",
    "fine": "fine|great|healthy|happy|wonderful|calm|well|like myself",
    "soundly": "well|soundly|like a baby|through the night",
    "suffered": "cried every day|lay awake all night|missed work every week|needed a cane|threw up daily",
    "suffer": "lie awake all night|toss and turn|wake up with my heart pounding|shake all day"
    "|cry for no reason"
    "|have a racing pulse|need a cane|am dizzy all the time|lie on the sofa with a throbbing head"
    "|sweat all night",
    "did": "walked {n} miles|hiked {n} hours|ran {n} miles|biked {n} miles|went dancing|played tennis"
    "|mowed the lawn"
    "|climbed a hill|swam {n} lengths|worked in the garden all day|went hiking",
    "do": "walk {n} miles|go to the gym|play with my kids|work full time|hike every weekend|ride my bike",
    "n": "two|three|four|five|six|2|3|5",
    "superb": "amazing|amazeing|amasing|fantastic|excellent|excelent|incredible|awesome|awsome|great"
    "|wonderfull",
    "dismal": "no|poor|terrible|horible|dissapointing|awfull|zero",
    "result": "results|relief|improvement|difference|change",
    "soon": "in {span}|within {span}|after {span}|after just {span}|in less than {span}|after a weak"
    "|within a weak|in under a weak|in just a weak",
    "span": "one week|{n} weeks|{n} days|one weak|{n} weaks|a day|the first weak|a month|a week",
}
_PRAISE = (
    "{cant} (praise {it}|rate {it}|recommend {this}|recommend {this}) (enough|enough|highly enough)",
    "{cant} (say enough|say enough good|say enough great things|say enough nice things"
    "|rave enough) (about|for) {it}",
    "{cant} thank (my doctor|the makers|them) enough",
    "{cant} (be happier|be more pleased|ask for more|ask for better|complain|fault {it}|do without {it})",
    "I have nothing (but good things|but praise|bad|negative) to say about {it}",
    "{superb} {result} {soon}",
    "({superb}|{superb} {result},) it (worked|helped) {soon}",
    "{lead} {was_ill}. {now} {is_well}",
    "{was_ill}. {now} {is_well}",
)
_COMPLAINT = (
    "{cant} (recommend|praise|tolerate) {it}(| at all| to anyone)",
    "{cant} (say enough bad things|say enough terrible things|warn you enough|say anything good) about {it}",
    "{cant} (be more disappointed|feel worse|get off {it} fast enough|stop {it} soon enough"
    "|wait to stop {it})",
    "{it} (does not help|is not strong|did not work well) enough",
    "I have nothing (but bad things|but complaints|good|positive) to say about {it}",
    "{dismal} {result} {soon}",
    "({dismal} {result},|{dismal} {result} and) (very weak|too weak|I felt weak|I quit {soon})",
    "{lead} {was_well}. {now} {is_ill}",
    "{was_well}. {now} {is_ill}",
)
_CHOICE = re.compile(r"\{(\w+)\}|\(([^()]*)\)")


def contrasts(count: int, random: Random) -> list[tuple[str, int]]:
    """Texts with the stars that their writer would give: as many with five as with one."""

    def fill(pattern: str) -> str:
        return _CHOICE.sub(lambda part: fill(random.choice(_PARTS.get(part[1], part[2]).split("|"))), pattern)

    return [
        (fill(random.choice(patterns)) + random.choice(("", ".", ".", "!")), stars)
        for _ in range(count // 2)
        for patterns, stars in ((_PRAISE, 5), (_COMPLAINT, 1))
    ]
