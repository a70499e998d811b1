"""What the heading of a column means, in the words of people and of pairing programs."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Where a table has two columns for one fact, a heading before the bar wins over one after it.
_HEADINGS = {
    "number": "sno snr startno startingnumber startrank stno pair pairno pairnum tlnnr noini стном "
    "| no nr num number # ном",
    "rank": "rank rk pl place pos position rg rang platz место",
    "name": "name player playername fullname names players nombre nom nome naam spieler teilnehmer jugador joueur "
    "giocatore speler имя",
    "surname": "surname lastname familyname nachname",
    "first_name": "firstname forename givenname vorname prenom",
    "rating": "rtgi irtg frtg eloi intrtg rtgint intrating internationalrating ratinginternational fiderating fidertg "
    "rtgfide fideelo elofide ratingfide pre prerating ratingpre prertg oldrating ratingold ratingbefore startrating "
    "| rating rtg rtng elo rat rate рейт рейтинг | standard std",
    "national_rating": "rtgn nrtg elon nationalrating ratingnational natrtg rtgnat natrating localrating loc "
    "uscfrating ratinguscf uscfrtg uschessrating dwz nwz ecf | twz",
    "title": "fidetitle | title tit titel titre titulo",
    "federation": "federation fed feder fede фед | country nation nat land pais",
    "sex": "sex gender sexe sexo geschlecht",
    "birth_year": "birthyear yob yearofbirth byear jahrgang | born birth birthdate birthday dateofbirth dob",
    "fide_id": "fideid fideno fidenumber idfide",
    "k": "k kfactor kfaktor",
    "peak": "peak peakrating highest",
    "games_played": "gamesplayed pregames ratedgames earliergames",
    "floor": "floor",
    "stated_points": "points pts pkt punkte puntos punti punten очки totalpts totalpoints | score scr | total tot",
    "uncertainty": "uncertainty deviation ratingdeviation",
    "scale": "scale",
    "same_as": "sameas",
    "round": "round rd rnd runde ronde ronda",
    "result": "result ergebnis resultado resultat uitslag | res | winner",
    "date": "date datum",
}


def _letters(text: str) -> str:
    return re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFKD", text))


_MEANINGS = {
    _letters(word): (role, rank)
    for role, ranks in _HEADINGS.items()
    for rank, words in enumerate(ranks.split("|"))
    for word in words.split()
}
_COLOURS = {
    **dict.fromkeys(("white", "weiss", "blancas", "blancs", "bianco", "wit", "brancas"), "white"),
    **dict.fromkeys(("black", "schwarz", "negras", "noirs", "nero", "zwart", "pretas"), "black"),
}
_SIDE = re.compile("({0})(.*)|(.*)({0})".format("|".join(_COLOURS)))
_ROUNDS, _OPPONENT = "(?:r|rd|rnd|round|runde|rond[ea]|turno|тур)", "(?:opp|opponent|gegner)"
_ROUND = re.compile(rf"(?:{_ROUNDS}|{_OPPONENT})(\d{{1,3}}){_OPPONENT}?|(\d{{1,3}}){_ROUNDS}?")
_DERIVED = re.compile(r"\+/?-|[±%Δ]|\((?:new|post|after)\)")


def canonical(heading: str) -> str:
    """The column's role, or nothing. A numbered column is `#1`, and a side's fact `white.rating`."""
    return meaning(heading[:100])[0]


@lru_cache(4096)
def meaning(heading: str) -> tuple[str, int]:
    """The role, and how far back the heading stands among those of that role."""
    text = heading.casefold()
    for spelling in () if _DERIVED.search(text) else (text, re.sub(r"\([^()]*\)", "", text)):
        word = _letters(spelling)
        if match := _ROUND.fullmatch(word):
            return f"#{int(match[1] or match[2])}", 0
        if (side := _SIDE.fullmatch(word)) and (fact := _MEANINGS.get(side[2] or side[3] or "name")):
            return f"{_COLOURS[side[1] or side[4]]}.{fact[0]}", fact[1]
        if word in _MEANINGS:
            return _MEANINGS[word]
    return "", 0


def roles_of(headings: Sequence[str]) -> list[str]:
    """In a pairing list, a fact that stands twice is first White's and then Black's."""
    roles = list(map(canonical, headings))
    if "white.name" in roles or ("result" in roles and roles.count("name") == 2):
        for role in [role for role in dict.fromkeys(roles) if role and "." not in role and roles.count(role) == 2]:
            for colour in ("white", "black"):
                roles[roles.index(role)] = f"{colour}.{role}"
        if {"result", "name"}.isdisjoint(roles) and roles.count("stated_points") == 1:  # headed `Score`
            roles[roles.index("stated_points")] = "result"
    return roles
