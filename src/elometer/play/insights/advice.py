"""For each topic of a finding: what to train, and what an opponent can make of it."""

ADVICE = {
    "tactics": (
        "Tactics: solve puzzles every day, slowly and to the end, and before each move look for the opponent's "
        "checks, captures and threats.",
        "Keep pieces on, and make direct threats.",
    ),
    "quiet": (
        "Planning: play through annotated games with your pawn structures, and when nothing is forced, improve "
        "your worst piece.",
        "Keep the position closed and calm, and let them make the running.",
    ),
    "imbalanced": (
        "Endgames: practise bishop against knight, the exchange, and a piece against pawns, so that you know which "
        "trades to seek.",
        "Offer unequal trades, such as a bishop for a knight.",
    ),
    "balanced": (
        "Level positions: study how strong players create a weakness, and practise equal endgames against an engine.",
        "Trade like for like, and keep playing.",
    ),
    "line": (
        "This opening: go through the games, find the move at which you first stood worse, and learn that line "
        "and its plans.",
        "Steer for this opening.",
    ),
    "colour": (
        "Your repertoire with this colour: choose one answer to each main first move, and learn its plans.",
        "Press for a win when they have this colour.",
    ),
    "clock": (
        "Clock habits: set a time for each phase, move quickly in positions that you know, and keep a reserve for "
        "the end.",
        "Make them think early, and play on when their clock is low.",
    ),
    "pace": (
        "Clock habits at this speed: see in the games where the time went, and set a time for each phase.",
        "Choose this time control if you can.",
    ),
    "opponent": (
        "Playing the board: hide the opponent's rating, and choose the same openings and risks against everybody.",
        "If your rating is in this band, expect more than it promises.",
    ),
    "opening": (
        "Openings: keep to a small repertoire, develop and castle early, and look up each game's first mistake.",
        "Prepare deeply: the first moves are the best chance.",
    ),
    "middlegame": (
        "Middlegames: calculate from your own positions without moving the pieces, and study typical plans.",
        "Leave theory early, and avoid mass trades.",
    ),
    "endgame": (
        "Endgames: learn the basic king, pawn and rook endings, and play out your lost ones against an engine.",
        "Trade into an endgame, and play it out.",
    ),
    "converting": (
        "Converting: play your won positions out against an engine. When ahead, trade pieces and ask first what "
        "the opponent threatens.",
        "Do not resign early: keep setting problems.",
    ),
    "consistency": (
        "Consistency: play rested, at one time control, and stop for the day after two losses running.",
        "Their results swing, so go by their latest games more than by the rating.",
    ),
}
