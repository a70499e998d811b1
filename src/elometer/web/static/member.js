"use strict";
// A club player's page.
if (byId("club-path")) periodsChart(byId("club-path"), JSON.parse(byId("club-path").dataset.values));
