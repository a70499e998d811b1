"""Federations' codes. A wrong one turns compatriots into foreigners, and so can make a norm or break it."""

import re
from collections.abc import Collection

from elometer.errors import UsageError
from elometer.notes import Note

# Only a warning rests on this list, so a federation that it lacks can still be used.
_KNOWN = """
AFG AHO ALB ALG AND ANG ANT ARG ARM ARU AUS AUT AZE BAH BAN BAR BDI BEL BEN BER BHU BIH BIZ BLR BOL BOT BRA BRN BRU BUL
BUR CAF CAM CAN CAY CGO CHA CHI CHN CIV CMR COD COL COM CPV CRC CRO CUB CYP CZE DEN DJI DMA DOM ECU EGY ENG ERI ESA ESP
EST ETH FAI FID FIJ FIN FRA GAB GAM GCI GEO GEQ GER GHA GRE GRL GRN GUA GUI GUM GUY HAI HKG HON HUN INA IND IOM IRI IRL
IRQ ISL ISR ISV ITA IVB JAM JCI JOR JPN KAZ KEN KGZ KOR KOS KSA KUW LAO LAT LBA LBN LBR LCA LES LIE LTU LUX MAC MAD MAR
MAS MAW MDA MDV MEX MGL MKD MLI MLT MNC MNE MOZ MRI MTN MYA NAM NCA NCL NED NEP NGR NIG NOR NRU NZL OMA PAK PAN PAR PER
PHI PLE PLW PNG POL POR PUR QAT ROU RSA RUS RWA SCO SEN SEY SGP SKN SLE SLO SMR SOL SOM SRB SRI SSD STP SUD SUI SUR SVK
SWE SWZ SYR TAN TGA THA TJK TKM TLS TOG TPE TTO TUN TUR UAE UGA UKR URU USA UZB VAN VEN VIE VIN WLS YEM ZAM ZIM
"""


def read(text: str, field: str | None = None) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text):
        raise UsageError(Note("norms.no-federation", field, text=text[:20]))
    return text.upper()


def warnings_about(code: str | None, met: Collection[str | None], field: str) -> list[Note]:
    """Warnings about a player's or a host's code. Whatever the event's players have, in `met`, is good."""
    if not code or code.upper() in met or read(code, field) in _KNOWN.split():
        return []
    return [Note("norms.unknown-federation", field, code=code.upper())]
