"""What a column's name proposes about it. Its values have to confirm that, and an answer overrules it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rectal_radiomics.names import AFTER_SURGERY, AFTER_TREATMENT, BEFORE_TREATMENT, DURING_TREATMENT, Moment
from rectal_radiomics.tables.units import without_unit
from rectal_radiomics.tables.values import header_key, plain, squashed

Range = tuple[float, float]

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[a-z]{3})")  # TimeToDeath, OSmonths


class Words:
    """Whole words to look for in a header, whether it is written with_underscores or InCamelCase."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(rf"(^|_)({pattern})\d*(_|$)")

    def occur_in(self, header: str) -> bool:
        spellings = (header, _WORD_BREAK.sub("_", header))
        return any(self._pattern.search(re.sub(r"[-/:#°']", "_", header_key(spelt))) for spelt in spellings)


@dataclass(frozen=True)
class Measure:
    """A familiar quantity in one unit.

    Attributes:
        names: A pattern for its headers, without their unit.
        unit: The unit.
        limits: What is possible at all in that unit.
        usual: Where a cohort's median lies in that unit, if other units are in use too.
    """

    names: str
    unit: str
    limits: Range
    usual: Range | None = None


_LENGTH = r"(pre_?)?(tumour|lesion|t)?_?(length|size|diameter)"
_HEIGHT_IN_THE_RECTUM = r".*(anal_?verge|dav)|tumour_height"
_MEASURES = (
    Measure("age(_at_.*)?", "years", (1, 120)),
    Measure(r"(pre_|post_)?cea", "ng/mL", (0, 100_000)),
    Measure("bmi", "kg/m2", (10, 80)),
    Measure(_LENGTH, "cm", (0.1, 30), (1.5, 10)),
    Measure(_LENGTH, "mm", (1, 300), (10, 100)),
    Measure(_HEIGHT_IN_THE_RECTUM, "cm", (0, 30), (2, 15)),
    Measure(_HEIGHT_IN_THE_RECTUM, "mm", (0, 300), (20, 150)),
    Measure(r".*length", "cm", (0, 30), (0, 0)),
    Measure(r".*volume", "mL", (0, 5000), (0, 0)),
    Measure(r"lnr|.*node_ratio", "", (0, 1)),
)

COUNTS = Words(
    r"^(n|no|nr|num)(?=_)|number|count|nodes|cycles|fractions|courses|score|index|ratio|age|size|length|distance|dose"
    r"|depth|thickness|volume|weight|height|year|cea|bmi|time|interval|duration"
)
OFTEN_NIL = Words("ratio|lnr|nodes|count|number|cycles|distance|depth|invasion|margin|crm|mrf|volume|reduction|pack")
CATEGORIES = Words(
    "regimen|type|group|arm|category|class|code|kind|method|approach|technique|procedure|surgery|operation|treatment"
    "|therapy|chemo|chemotherapy|scheme|protocol|location|position|site|centre|center|hospital|scanner|histology"
    "|morphology|differentiation|grade|grading|stage|status|ecog|asa|sex|gender|race|ethnicity|smoking|mandard|dworak"
)
FOLLOW_UP = Words(
    r"recurrence|relapse|progression|dead|death|died|deceased|alive|vital|surviv\w*|os|dfs|pfs|rfs|follow_?up|fu"
)
OUTCOMES = Words("outcomes?|target|label|class|pcr|pgr|response|responder|lnm|event|status|residual|viable")
UNCHANGING = Words(
    "age|sex|gender|height|race|ethnicity|centre|center|site|hospital|institution|diagnosis|regimen|histology|split"
    "|fold|synthetic|group|arm"
)
CHANGING = Words(
    "cea|ca_?19_?9|emvi|crm|mrf|weight|bmi|length|size|diameter|volume|hb|ha?emoglobin|albumin|crp|nlr|platelets?|plt"
)

_PERSON = r"(pat(ient)?|pt|subject|first|last|given|family|middle|maiden|full|sur|fore|nick|vor|nach)"
PRIVATE = Words(
    rf"^({_PERSON}(en|s|_s)?_?)?(names?|initials?)$|{_PERSON}_?name|nom|pr[eé]nom|nombre|apellidos?|cognome|naam"
    r"|dob|d_o_b|birth_?(date|day)|date_?(of_?)?birth|^birth$|born|geb(urtsdatum)?|naissance|nacimiento|nascita"
    r"|mrn|nhs|ssn|bsn|cpr|nhi|chi|ur|medical_record|(hospital|record|chart|folder|admission|file)_?(no|nr|num|number)"
    r"|accession|insurance|passport|national_id|social_security|address|street|post_?code|postal|zip|(tele)?phone"
    r"|tel|mobile|e_?mail|next_of_kin|^(patient_)?contact$|comments?|notes?|remarks?|free_?text"
    r"|.*姓名.*|.*住院号.*|.*病案号.*|.*出生.*|.*身份证.*|.*备注.*"
)
RECORD_NUMBER = Words(r"mrn|nhs|ssn|bsn|cpr|medical_record|hospital_?(no|nr|num|number)|national_id")
BIRTH = Words(r"dob|birth\w*|born|geburtsdatum")
PERSONS_NAME = Words(r"^(\w+_)?(\w*name|initials)$")
STUDY_ID = re.compile(
    r"(patient|pat|pt|subject|subj|case|study|participant|record|sample|anon|anonymi[sz]ed)"
    r"(id|no|nr|num|number|code|#|identifier)|pid|usubjid|participant|patients|pseudonym"
)
NUMBERING = Words("id|no|nr|num|number|nummer|code|key|index|serial|patient|pat|subject|case|unnamed|column")

_MOMENT_WORDS: dict[Moment, Words] = {
    AFTER_SURGERY: Words(
        r"yp_?([tnm]|tnm|stage|crm|emvi)|^y_?[tn](?=$|_?(stage|category))"
        r"|^p_?([tnm]|tnm|stage|crm|emvi|trg)(?=$|_?(stage|category))"
        r"|^trg|mandard|dworak|ryan|path(ol\w*)?|specimen|post_?op\w*|adjuvant|resection|r0|pcr|pgr|lnm|lnr|pni|lvi"
        r"|perineural|lymphovascular|node_ratio|node_metastas[ie]s|nodes_(examined|harvested|retrieved)"
        r"|^(surgery|operation)(_type)?$|type_of_(surgery|operation)|good_response|viable"
    ),
    AFTER_TREATMENT: Words(
        r"y_?(mr|mri|c)?_?([tnm]|emvi|crm|mrf)|mri?_?trg|post(?!_?menop)|post_?(n?crt|treatment|therapy|rt)|after"
        r"|delta|restag\w*|ccr|reduction|pre_?op\w*_restag\w*"
    ),
    DURING_TREATMENT: Words(r"^mid(?=_)(?!_rect)|middelta|interim"),
}
_BASELINE = Words("^pre|baseline|biopsy|initial|planned|prior|previous|neo_?adjuvant|^c_?[tnm]$|^mr?_?[tn]$")


def quantity_key(header: str) -> str:
    """What "cea" and "CEA (ng/mL)" share, or "cT" and "cT stage"."""
    return re.sub(r"(?<=[tnm])(stage|category)$", "", squashed(without_unit(header)))


def measures_named(header: str) -> list[Measure]:
    name = header_key(without_unit(header))
    return [measure for measure in _MEASURES if re.fullmatch(measure.names, name)]


def proposed_moment(header: str, texts: Sequence[str] = ()) -> Moment | None:
    """From a name such as post_cea, or values such as ypT2. None where neither says."""
    prefixes = {re.sub(r"([tnm]|trg)\s?\d.*", "", plain(text)) for text in set(texts) if len(text) < 16}
    if prefixes & {"yp", "p"}:
        return AFTER_SURGERY
    if prefixes & {"ymr", "yc"}:
        return AFTER_TREATMENT
    if _BASELINE.occur_in(header) and not Words("post|after|delta").occur_in(header):
        return BEFORE_TREATMENT
    if Words("mri?").occur_in(header) and not _MOMENT_WORDS[AFTER_TREATMENT].occur_in(header):
        return None  # what MRI shows of nodes or nerves needs no specimen
    for moment in (AFTER_SURGERY, DURING_TREATMENT, AFTER_TREATMENT):
        if _MOMENT_WORDS[moment].occur_in(header):
            return moment
    return None
