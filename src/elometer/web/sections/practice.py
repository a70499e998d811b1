"""Practice. The page gets its puzzles from the API."""

from fastapi import APIRouter, Request, Response

from elometer.web.sections.my_chess import player_page

router = APIRouter()


@router.get("/practice")
@router.get("/practice/{key}")
def practice(request: Request, key: str | None = None) -> Response:
    return player_page(request, "practice.html", key, "reviewed")
