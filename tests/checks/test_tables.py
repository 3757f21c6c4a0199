"""Tables and wordings that invite a wrong verdict: a check is right or silent, and the local model does not guess."""

import pytest

from critic_mcp.checks import registry
from critic_mcp.checks.material import Draft, Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.tables.guesses import is_guess
from critic_mcp.evidence.passages import Source
from tests.checks.test_exact import FALSE, TRUE, table, verdict

COPPER = {"copper.csv": table("Country;Year;Output", "World;2031;800", "Orsk;2031;200", "Pala;2031;120")}
PAY = {"pay.csv": table("Grade;Staff;Salary", "All staff;100;32,000", "Clerks;80;30,000", "Chiefs;20;40,000")}
GROUPS = {"": table("Area;Beds", "Coast;70", "Aue;40", "Ems;30", "Hills;25", "Lahn;20", "Ruhr;5")}
TRAMS = {"": table("Line;2029;2030;2031", "Ring;300;520;470", "Spur;90;110;150")}
HIVES = {"": table("Farm;Hives;Honey;Honey price", "Ash;12;400;7", "Elm;64;330;9", "Oak;71;270;8")}
GAPS = {"": table("Ward;Births 2030;Births 2031", "East;60;66", "West;70;n/a", "Hill;50;54")}
CLUB = {"": table("Year;Members", "2028;2000", "2029;2200", "2030;2420", "2031;4100")}
SEASONS = {"": table("Season;Tries", "2007-08;31", "2008-09;44", "2009-10;52", "2010-11;29")}
PANEL = {"": table("Mill;Year;Staff;Sales", "Aue;2030;10;300", "Aue;2031;12;410", "Ems;2030;30;500", "Ems;2031;28;260")}
RESULTS = {"": table("Unit;Profit (loss)", "Ferries;900", "Trams;(250)", "Buses;40")}
STOCK = {"": table("Part;Sales (units);Price ($);Bore (µm)", "Nut;400;3;20", "Pin;250;8;80")}
DAYS = {"": table("Date;Shop;Sales", "2030-01-02;A;20", "2030-01-15;B;30", "2030-02-01;A;45", "2031-01-03;B;70")}
RACE = {"": table("Runner;Time (s);Position", "Ana;52.1;1", "Bo;53.4;2", "Cy;58.0;3")}
PLAN = {"": table("Kind;Depot;Spend", "Budget;Aue;50", "Actual;Aue;70", "Budget;Ems;20", "Actual;Ems;15")}


@pytest.mark.parametrize(
    ("documents", "claim", "expected"),
    [
        (COPPER, "Orsk accounted for 25% of output in 2031.", None),
        (COPPER, "Orsk accounted for 62.5% of output in 2031.", None),
        (COPPER, "World output was 800 in 2031.", TRUE),
        (COPPER, "Total output was 320 in 2031.", None),
        (COPPER, "Orsk had the highest output in 2031.", None),
        (PAY, "Clerks made up 80% of staff.", TRUE),
        (PAY, "The average salary is 35,000.", None),
        (PAY, "Salaries add up to 70,000.", None),
        (PAY, "Chiefs have the highest salary.", TRUE),
        (GROUPS, "There are 95 beds in total.", TRUE),
        (GROUPS, "There are 190 beds in total.", FALSE),
        (GROUPS, "Coast has 70 beds.", TRUE),
        (GROUPS, "Coast has the most beds.", None),
        (TRAMS, "Ring peaked in 2030.", TRUE),
        (TRAMS, "Ring peaked at 470 in 2031.", FALSE),
        (TRAMS, "Ring was highest in 2031.", None),
        (TRAMS, "Ring rose in 2030 and 2031.", None),
        (TRAMS, "Ring fell in 2031.", TRUE),
        (TRAMS, "Spur was lower in 2031 than in 2030.", FALSE),
        (TRAMS, "Ring was 300 in 2029 and rose in 2030.", None),
        (TRAMS, "Ring was up 57% since 2029.", None),
        (HIVES, "Only Oak has more than 50 hives.", None),
        (HIVES, "All farms have more than 50 hives.", None),
        (HIVES, "Ash has 0.2 times as many hives as Elm.", None),
        (HIVES, "Ash and Elm both have a total of 76 hives.", None),
        (HIVES, "Ash had most of the honey.", None),
        (HIVES, "Ash was the best farm for honey.", None),
        (HIVES, "Ash had the most honey per hive.", None),
        (HIVES, "Elm has the highest honey price.", TRUE),
        (HIVES, "2 farms have more than 50 hives.", TRUE),
        (HIVES, "There are 4 farms.", FALSE),
        (HIVES, "Ash and Elm have 76 hives.", None),
        (HIVES, "Oak has 59 more hives than Ash.", TRUE),
        (HIVES, "Oak has more hives than Elm's 64.", None),
        (HIVES, "Elm has 5.3 times as many hives as Ash.", None),
        (HIVES, "Hives and honey totalled 1,147.", None),
        (GAPS, "East had 66 births in 2031.", TRUE),
        (GAPS, "Total births fell 33% from 2030 to 2031.", None),
        (GAPS, "East had the most births in 2031.", None),
        (GAPS, "West had 0 births in 2031.", None),
        (CLUB, "Members grew 10% a year from 2028 to 2030.", None),
        (CLUB, "Members grew 21% from 2028 to 2030.", TRUE),
        (CLUB, "Members more than doubled from 2029 to 2031.", None),
        (CLUB, "Members totalled 10,720.", None),
        (CLUB, "Members averaged 2,100 from 2028 to 2029.", None),
        (CLUB, "The highest number of members was 4,100.", TRUE),
        (SEASONS, "There were 44 tries in 2008-09.", TRUE),
        (SEASONS, "There were 52 tries in 2008-09.", FALSE),
        (SEASONS, "The 2008-09 season had the most tries.", FALSE),
        (PANEL, "Aue had the highest sales.", None),
        (PANEL, "Aue had sales of 710.", None),
        (PANEL, "Aue had 22 staff in total.", None),
        (PANEL, "Total sales fell 16% in 2031.", TRUE),
        (PANEL, "Ems had the highest sales in 2031.", FALSE),
        (RESULTS, "Trams made a profit of 250.", None),
        (RESULTS, "Ferries made a loss of 900.", None),
        (RESULTS, "Trams had the smallest profit.", None),
        (STOCK, "Nut had revenue of $400.", None),
        (STOCK, "Nut has a bore of 20 µm.", TRUE),
        (STOCK, "Nut has a bore of 20 mm.", FALSE),
        (PLAN, "Aue's spend totalled 120.", None),
        (PLAN, "Aue's actual spend was 70.", TRUE),
        (PANEL, "Sales rose at all mills in 2031.", None),
        (PANEL, "A mill had sales of 410 in 2031.", None),
        (PANEL, "Aue's sales totalled 710 from 2030.", None),
        (PANEL, "Aue's sales totalled 710 by 2031.", None),
        (PANEL, "Ems's sales grew -48% in 2031.", None),
        (HIVES, "Ash has up to 12 hives.", TRUE),
        (HIVES, "Ash has up to 20 hives.", None),
        (DAYS, "Sales totalled 50 in January.", None),
        (DAYS, "Sales totalled 50 in January 2030.", TRUE),
        (DAYS, "Sales fell in 2031.", None),
        (DAYS, "A total of 95 was sold in 2030.", None),
        (RACE, "Ana's position was higher than Bo's.", None),
        (RACE, "Ana's time was ahead of Bo's.", None),
        (RACE, "Bo's position was 2.", TRUE),
        ({"": table("Town;Number of beds", "Aue;10", "Ems;25")}, "Ems has the most beds.", TRUE),
        (PANEL, "Sales rose in all mills in 2031.", None),
        (HIVES, "The gap in hives between Ash and Elm is 52.", TRUE),
        (HIVES, "Ash's hives are outnumbered by Elm's.", None),
        (HIVES, "Elm is among the farms with the most hives.", None),
        (CLUB, "Member growth rose in 2030.", None),
        ({"": table("Item;2030;2031", "Wages;(30);(45)", "Rent;(8);(9)")}, "Wages peaked in 2031.", None),
        ({"": table("Town;Rank", "Aue;1", "Ems;2", "Lahn;3")}, "Lahn has the highest rank.", None),
        ({"": table("Bird;Sightings", "Other;90", "Wren;40", "Tern;9")}, "Wren had the most sightings.", None),
        ({"": table("Bird;Sightings", "Wren;40", "Tern;40", "Rook;9")}, "Tern had the most sightings.", None),
        ({"Cars per home": table("Land;Code;2031", "Peru;PER;4", "Mali;MLI;9")}, "Mali had 9 cars per home.", TRUE),
        (
            {"": "In thousands, unless in full\n\n" + table("Job;Grant", "Spire;£52,000", "Bell;9")},
            "The spire grant was £52,000.",
            TRUE,
        ),
        ({"": table("Shop;Online sales", "Aue;40", "Ems;9")}, "Aue had sales of 90.", None),
        ({"": table("Land;Cases per capita", "Aue;4", "Ems;9")}, "Ems had the most cases.", None),
    ],
)
def test_a_check_is_right_or_silent(documents, claim, expected):
    assert verdict(claim, documents) == expected


def test_two_years_in_a_heading_supply_neither():
    assert verdict("Aue had the highest sales.", PANEL, subject="2031 results") == TRUE
    assert verdict("Aue had sales of 710.", PANEL, subject="2031 against 2030") is None


def test_a_check_that_raises_loses_only_itself():
    def broken(claim, material):
        raise OverflowError

    warnings, right = [], Outcome(TRUE, "So it is.")
    material = Material(Draft("", "en"))
    assert registry.first_outcome([broken, lambda *_: right], Claim("It is 5."), material, warnings.append) is right
    assert warnings == ["An exact check failed (OverflowError) and was left out for: It is 5."]


def test_a_text_is_checked_against_its_own_figures():
    text = "Fees rose from 200 to 250, a 40% increase. 6 times 7 is 42.\n\n" + table(
        "A;B", "x;5", "y;", "z;2", "Total;9"
    )
    found = [(text[slice(*span)], own.verdict) for span, _, own in registry.settled_in(text, "en", pytest.fail)]
    assert found == [("Fees rose from 200 to 250, a 40% increase.", FALSE), ("6 times 7 is 42.", TRUE)]


PLANS = table("Feature;Basic;Studio", "Price;$0;$12 per seat", "Single sign-on;No;Yes", "Projects;3;Unlimited")
WIDE_GAMES = table("Game;Rival;Ground;Day", "1;Wasps;Lea Park;Mon", "2;Hawks;Old Mead;Tue", "3;Owls;Mill Road;Fri")
GAMES = table("Rival;Ground;Crowd (thousands)", "Wasps;Lea Park;12", "Hawks;Mill Road;30", "Hawks;Lea Park;9")


@pytest.mark.parametrize(
    ("text", "quoted", "claim", "found", "guessed"),
    [
        (PLANS, "Single", "Studio includes single sign-on.", TRUE, False),
        (PLANS, "Single", "Basic includes single sign-on.", FALSE, False),
        (PLANS, "Price", "Studio costs $15 per seat.", FALSE, False),
        (PLANS, "Projects", "Basic has unlimited projects.", FALSE, False),
        (PLANS, "Price", "Basic is the cheapest plan.", TRUE, True),
        (GAMES, "Wasps", "They met the Wasps at Lea Park before a crowd of 12,000.", TRUE, True),
        (GAMES, "Wasps", "The Wasps game at Lea Park drew a crowd of 12,000.", TRUE, False),
        (GAMES, "Wasps", "The Wasps game drew a crowd of 12.", TRUE, True),
        (GAMES, "Wasps", "The Wasps game was at Mill Road.", TRUE, True),
        (GAMES, "Wasps", "The ground for the Wasps game was Mill Road.", FALSE, False),
        (GAMES, "Mill Road", "The ground for a Hawks game was Lea Park.", FALSE, True),
        (GAMES, "Wasps", "The Wasps game had the largest crowd.", FALSE, True),
        (GAMES, "Wasps", "Only the Wasps came to Lea Park.", TRUE, True),
        (GAMES + "\nThe Hawks game had the largest crowd.", "largest", "The Hawks had the largest crowd.", TRUE, False),
        (PLANS, "Single", "Basic does not include single sign-on.", TRUE, False),
        (PLANS, "Price", "Studio costs $12 per seat.", TRUE, False),
        (PLANS, "Price", "Basic is free.", TRUE, False),
        (GAMES, "Wasps", "The crowd at the Wasps game was poor.", TRUE, True),
        (GAMES, "Wasps", "The Wasps game was not at Lea Park.", TRUE, True),
        (GAMES, "Mill Road", "The list has 30,000 entries.", TRUE, True),
        (table("Rival;Record;Tries", "Wasps;6-2;5", "Hawks;7-2;1"), "Wasps", "The Wasps record was 5-2.", TRUE, True),
        (table("Item;Detail", "Fee;$35 per month", "Seats;4"), "Fee", "Tern: Fee is $30 per month.", FALSE, False),
        (table("Item;Detail", "Fee;$35", "Seats;4"), "Fee", "The fee is $30 a month.", FALSE, False),
        (table("Week;Month;Crowd", "4;May;90", "5;May;70"), "70", "The club played 5 games in May.", TRUE, True),
        (table("Ion;Size;Kind", "Tin;69 (+4);soft", "Lead;77 (+2);soft"), "Tin", "It lists 69 metals.", TRUE, True),
        (WIDE_GAMES, "Wasps", "The Wasps were the rival at Lea Park.", TRUE, False),
        (WIDE_GAMES, "Wasps", "The Wasps were routed at Lea Park.", TRUE, True),
        (WIDE_GAMES, "Owls", "They had 3 games at Mill Road.", TRUE, True),
        (table("Item;Detail", "Fee;$9 per month", "Seats;4"), "Fee", "The fee is $9 per year.", FALSE, False),
        (WIDE_GAMES, "Wasps", "The rival was Lea Park.", TRUE, True),
        (table("Metal;Melting point", "Tin;505", "Zinc;693"), "Tin", "Tin has a melting point of 505K.", FALSE, True),
        (table("Home;Away", "Aue;Ems", "Lahn;Ruhr"), "Aue", "Ems beat Aue.", TRUE, True),
        (table("Fact;Value", "Opening date;3 May 1998", "Seats;4"), "Opening", "It opened in 1998.", TRUE, False),
        ("Depth,0.1,0.2,Rate\nAue,4,5,6\nEms,1,2,3", "Depth", "Aue stands out at any depth and rate.", TRUE, True),
        (RESULTS[""], "Ferries", "Ferries made a loss of 900.", TRUE, True),
        ("\n".join(f'{{"age": {n}}}' for n in range(5)), "3", "The average age is 3.", TRUE, True),
    ],
)
def test_a_verdict_from_one_row_stands_only_if_one_row_can_bear_it(text, quoted, claim, found, guessed):
    line = next(line for line in text.splitlines() if quoted in line)
    source = Source(kind="document", text=text, retrieved_at="")
    assert is_guess(Claim(claim), found, [(source, line)], []) == guessed
