"""The signs by which a step that fails is known for a slip."""

from enum import Enum

DOUBTFUL = "doubtful-step"  # the code of a step that fails and shows none of them


class Sign(Enum):
    DIFFERS = "sides-differ", "the two sides differ"
    UNSHAPELY = "shapes-clash", "the shapes cannot match"
    ODD_ONE_OUT = "sides-differ", "the sides before and after this one agree, and it differs"
    INCONSEQUENT = "does-not-follow", "this does not follow from the one before it"
    REVERSED = "reversed-inequality", "the relation does not hold"
    NEEDED_OTHERWISE = "later-step-disagrees", "a later step needs it to read otherwise"
    PROOF_DIFFERS = "proof-disagrees", "its proof arrives at something else"

    def __init__(self, code: str, message: str) -> None:
        self.code, self.message = code, message
