"""What letters stand for by custom. The manual prints this table."""

from __future__ import annotations

CUSTOMS: list[Custom] = []


class Custom(frozenset[str]):
    """Letters, as the texts of their `Name` nodes, and what they are taken for where no given says."""

    listed: tuple[str, ...]
    meaning: str

    def __new__(cls, letters: str, meaning: str) -> Custom:
        custom = super().__new__(cls, letters.split())
        custom.listed, custom.meaning = tuple(letters.split()), meaning
        CUSTOMS.append(custom)
        return custom


INDEX = Custom("i j k l m n t s r ell", "An index, in a subscript")
RUNNING = Custom("i j k l", "An index that runs, even where nothing binds it")
SIZE = Custom("n m N M K L T", "A size, such as that of a sample whose range is not stated")
DEGREES = Custom("n m k nu N nu_0", "The count among the parameters of a law, whichever way they are ordered")
TIME = Custom("t s u tau", "A time, in the law of a process")
RANDOM = Custom("U V W X Y Z", "A random variable, inside a mean or a probability")
OBSERVED = Custom("x y z epsilon", "A random variable, if no capital beside it is one")
NOISE = Custom("epsilon xi eta e u", "Noise or a constant, inside a mean: both readings are judged")
LATENT = Custom("xi eta u v w e", "A random variable, if nothing else in its mean could be one")
CONSTANT = Custom("a b c k alpha beta mu C", "A constant, in a mean beside random variables")
SHIFT = Custom(
    "d m t x theta lambda gamma", "A constant, where it is added inside a mean. Any other may be noise"
)
LEVEL = Custom("alpha beta gamma delta", "A level, in the subscript of z, t, χ² or F")
CLASS = Custom("Ccal Mcal Hcal omega", "One of several classes, with a subscript inside a probability")
CHANGE = Custom("Delta delta", "Part of the name after it, if a given defines the two together")
FACTOR = Custom("A B C D I", "A factor in a run of capitals, as U to Z are. Other runs may be one name")
STATISTIC = Custom("T S M R Q", "A random variable, as the subscript of a density")
EVENT = Custom("A B C D E F G H O", "An event, inside a probability")
SPREAD = Custom("sigma s S tau", "Positive, where its square is a variance or is defined")
MATRIX = Custom(
    "Sigma Lambda Phi Psi Omega Gamma Theta", "A matrix beside other matrices, as Latin capitals are"
)
COVARIANCE = Custom("Sigma Lambda", "A matrix, between bars")
SPECIAL_MATRIX = Custom("J O E", "Perhaps a particular matrix, such as that of ones")
FUNCTION = Custom("f g h F G L ell Lcal phi psi Psi q", "A function, before a bracket")
DENSITY = Custom("p P Pr Pbb Prob pdf pmf", "A density or a probability, before a bracket")
WRITTEN_DENSITY = Custom("f p q g pi", "Zero outside the range on which it is defined")
MASS = Custom("p q r P Q", "Any distribution, in a divergence, an entropy or the subscript of a mean")
WEIGHT = Custom("pi w p", "The weights of a mixture")
ANY_LAW = Custom("F G P Q f p Dcal Pcal Pbb", "Any law, after a tilde")
MEASURE = Custom("F G P Q W B", "A measure or a process, after the d of an integral")
SPACE = Custom("Xcal Ycal Zcal Omega Theta", "All the values of a variable, under an operator")
DATA = Custom("D Dcal data", "The whole sample, after a bar")
UNKNOWN = Custom("theta x xbold", "The variable of a proportionality that names none")
OF_THE_MODEL = Custom(
    "f F p P M S L ell I H Z mu sigma rho s q Lambda D Dcal",
    "Perhaps about a variable that has a law, though no given ties them",
)
