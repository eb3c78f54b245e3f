"""The triangles of marching cubes (Lorensen and Cline, 1987), with pyradiomics' choice for the ambiguous faces.

A test derives them from scikit-image, which would take longer to load than a patient takes to measure.
"""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.distributions import Floats

_TABLE = """
- aeb acf cebfec bgd agdega cfadbg cgdcfgfeg cdh aebcdh fdhadf debdhehfe bhcghb ahcaehegh bfabgfghf fehheg ije ibajbi
acfeij icfijcjbc eijbgd gijgdidai faceijdbg ijgfigfgdfdc cdheij bijbaicdh fdhfadeij dhfdfjdjbjfi bhcbghjei cghcigcaijgi
ijefagfghgab ijgigffgh fki fkiaeb akicka ekiebkbck fkidbg agdaegifk akiackdbg dckdkedegiek cdhfki baecdhifk kdhkidiad
dhkbdkbkibie hbghcbfki ifkaecehcegh kiakagkghgab kiekehheg fjekjf fbafkbkjb ajeacjckj ckbbkj jfkjefbgd fkjfjdfdadjg
dbgacecjeckj gdcgcjjck fjefkjhcd hcdfkakbakjb eadedkekjhkd dhkdkbbkj fkeekjhcbhbg kjakafjgacahgha ghagabhkaeajkja ghkjgk
lgj aejlajagbalg cfajlg lfejlelcfblglbc dbjdjl aejlajdal fldcfdfjlbfafbj ldcelcfecjle cdgjcgclhcjl aecejcjhchjlgbd
jadgjdjfahjljhf gbdelhfehjle jlhcjhbjc jlhjhcejcaec bjajhahfahjl lhjhejhfe eilelg lgbalbila cgeaceclgicfcil ilflbfbcfblg
dbeideldi idaldi eabfdcfidild ficidcild cilhclceigcdcge dgblcailahcl deagedhfilhi fihilhbdg cbelceilehcl cahalhail
lhihfibea fihhil fklgflfjifgj fkaklalbablgjie gcklgkgacigjgia jiekgbckblgk fbjifjfdblfkfld jiekafklalda kdcldkiabjib
dclckleji cdfdgfgifigjlhk fcaejigbdlhk lhkdjiadigjd dgbiejklh klhjfcbjcifj afclhkjie abibjihkl lhkeji fklgflefg
lgblbaklafka geakgackalgk gblbklbck efkdekldkedb klflaflda klcldceab klccld lhkdfcdgfgef fcagbdlhk eagadgklh gbdklh
becefclhk caflhk bealhk klh hlk aebkhl fackhl cebcfekhl dbghlk gaegdahlk acfdbgkhl khlcfdfgdfeg clkdlc clkcdlbae
flkfaladl kfekedkdlbde lbglkbkcb aegagkakckgl bglablalkakf lkflfggfe khlije ibaijblkh cfakhleij hlkcfjcjbjfi bgdjeihlk
khlijdidadjg acfijedbgkhl fdcfgdfigjgikhl lcdlkcije cdkkdlbaibij eijfakalkadl jbfjfibdfkfldlf eijbgkbkckgl
kcgkglcagjgiaig akfalkablglbeij lkflfgijfjgf hiflih ihlifhaeb hachlalia ebceclelilch hifhligdb aeddegifhihl bgdaclalilch
liclchiecdcgegc cifcdidli baecdfdifdli adiidl ebdediidl flifblfcbglb egcecaglcfcilic bglblaali liegle jhljehefh
ajbahjafhljh hljchjcjecea hljhjccjb dbghlehefelj dajdjgafjljhfhj ceacjechjljhdbg gdcgcjhlcljc cdlclecefelj
dlfdfcljfafbjbf jeajallad jbdljd efleljfclglbcbl afcglj jeajalbgagla jgl khgkgj ahgbagakhjaeajk ajkfakagjhacahg
ekfjkebchgbh khdbkdjkb daekdejkedkh dchakfabkbjk ejfjkfdch cdgjcgkcj gbdecaejcjkc jkfdjfadfgjd kfjfejdgb bkcjkb
ejajcajkc abfbkfbjk ejffjk eikhekgeh aikgakhgkbag kficeachehge gbhbchikf khdkdbikbeib hdkdikdai eabhdckfi hdcikf
kcdekdgedkei ikakcagbd dgageakfi ikfgbd ikekbekcb ikaakc ikfbea ikf gjifgihgf ejigafhgfbag hgcgiciacigj chbhgbiej
fhdjfdbjdifj hdfdafjie jibiabhdc hdcjie gjigifdgfcdf cafjiegbd jigidgiad jiedgb fcicjicbj fcajie abiibj eji hefgeh
afbfgbfhg chaheahge chbbhg bedehdefh hdffda beahdc hdc dgcgfcgef afcgbd dgaage dgb beccef fca bea -
"""
"""A word for each pattern of corners, and three letters for each triangle. A letter is the middle of an edge."""

_EDGES = [place for place in product((0, 0.5, 1), repeat=3) if place.count(0.5) == 1]


@cache
def triangles() -> tuple[NDArray[np.intp], Floats]:
    """The pattern that each triangle belongs to, and its corners in a unit cube, in an order that faces outwards."""
    words = [word.strip("-") for word in _TABLE.split()]
    patterns = np.repeat(np.arange(len(words)), [len(word) // 3 for word in words])
    edges = np.frombuffer("".join(words).encode(), np.uint8) - ord("a")
    return patterns, np.array(_EDGES)[edges].reshape(-1, 3, 3)
