"""English slurs and obscenities, which `clean` keeps out of phrases. The list is model-labelled.

It leans towards blocking, since a lost phrase costs a fraction of a bit and an insult in a reset
mail costs more. So it holds words that are harmless in some uses. Only the roots match inside a
word, which spares `class`, `cocktail` and `grape`.
"""

import re

_ROOTS = """
    asshole arsehole bitch biatch blowjob bollock cocksuck cumshot dickhead dildo fagg fuck gangbang
    goddam handjob jizz masturbat masterbat nigga nigger paedophil pedophil porn shit slut whore
"""
_SPARED = re.compile(r"snigger|niggard|shitake|mishit|(cu|girga|elko)shite|\w*shitt(ah|im)")

# Each also matches with a plural ending.
_WORDS = """
    anal anus arse ass assclown assed assface asshat asswipe azz badass ballsack bastard bestiality
    beaner blackamoor bondage boner boob boobie booby bugger buggery bukkake butthole buttplug
    chinaman chinamen chink clit clitoris cock coolie coon crap crapped crapper crappy cum cumming
    cunnilingus cunt dago dammit damn damned damnit darkey darkie darky dick dickwad dipstick douche
    douchebag dumbass dyke ejaculate ejaculation erection fag fagot fatass fck fcking fcuk fellatio
    fock fk fkn fking fuk fuked fuker fukin fuking fukk fux fuq gay genital genitalia ghey golliwog
    gook gtfo gyp gypped halfbreed hardass hardon hentai hoe homo honkey honkie honky hooker horney
    horniest horny hymie incest injun jackass jackoff jap jerkoff jewboy jigaboo kaffir kickass kike
    kraut lesbo lezzie lmao lmfao midget milf mofo molest molested molester mongoloid mulatto
    negress negro nig niga nigg niggah niglet nipple nutsack nympho omfg orgasm orgasmic orgies orgy
    paki pecker pedo penis perv phuck pickaninny piss pissed pisser pissin pissing pissy polack poof
    poofter poon poontang prick pube pubic pussies pussy queef queer raghead rape raped raping
    rapist redskin retard retarded rimjob sambo schlong scrotum semen sex sexi sexiest sext sexual
    sexually sexy shag shagged shagging shat shemale skank skanky smartass sodomize sodomized sodomy
    spastic spaz spic spick squaw stfu tard testicle tit tittie titty tosser towelhead trannie
    tranny turd twat vagina vibrator vulva wank wanked wanker wanking wetback whitey whoring wigger
    wiseass wog wop wtf yid
"""
_HARMLESS_PLURALS = frozenset({"spices", "japes"})

_DIGITS_AS_LETTERS = str.maketrans("013457", "oieast")
_STRETCHED = re.compile(r"(.)\1{2,}")
_ROOT = re.compile("|".join([*_ROOTS.split(), "(?<!s)cunt"]))
_FORMS = (
    frozenset(word + ending for word in _WORDS.split() for ending in ("", "s", "es", "z"))
    - _HARMLESS_PLURALS
)


def is_offensive(word: str) -> bool:
    """Whether a lower-case word is blocked, even if stretched or spelled with digits."""
    word = word.translate(_DIGITS_AS_LETTERS)
    spellings = [word]
    if _STRETCHED.search(word):
        spellings += [_STRETCHED.sub(r"\1", word), _STRETCHED.sub(r"\1\1", word)]
    return any(
        spelling in _FORMS or (_ROOT.search(spelling) and not _SPARED.match(spelling))
        for spelling in spellings
    )
