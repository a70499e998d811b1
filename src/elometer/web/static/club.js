"use strict";
// The rating list. A player whose moves are there is kept, to have a page of their own like any other.
on("click", "[data-judged]", (link, event) => {
  event.preventDefault();
  byId("main").scrollIntoView();
  workOut(link.href);
});
