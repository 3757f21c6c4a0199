"""Ways to word each kind of claim. The checks were not tuned on the second list of each kind."""

WORDINGS = {
    "cell": (
        [
            "{a}'s {m} was {v}{when}.",
            "{When}the {m} of {a} was {v}.",
            "{a} had a {m} of {v}{when}.",
            "The {m} for {a} stood at {v}{when}.",
            "{When}{a} reported a {m} of {v}.",
            "For {a}, {m} came to {v}{when}.",
            "The data put the {m} of {a} at {v}{when}.",
            "{a} shows a {m} figure of {v}{when}.",
        ],
        [
            "With a {m} of {v}, {a} is listed{when}.",
            "{a}: {m} of {v}{when}.",
            "According to the table, {a} has a {m} of {v}{when}.",
        ],
    ),
    "sum": (
        [
            "The total {m}{of} was {v}{when}.",
            "{When}the combined {m}{of} came to {v}.",
            "The {m}{of} added up to {v}{when}.",
            "Summed, the {m}{of} amounts to {v}{when}.",
            "{When}the {m}{of} reached {v} in total.",
            "Altogether, the {m}{of} was {v}{when}.",
        ],
        [
            "Taken together, the {m}{of} comes to {v}{when}.",
            "{When}the sum of the {m}{of} is {v}.",
            "The overall {m}{of} totals {v}{when}.",
        ],
    ),
    "average": (
        [
            "The average {m}{of} was {v}{when}.",
            "{When}the mean {m}{of} was {v}.",
            "On average, the {m}{of} was {v}{when}.",
            "The {m}{of} averaged {v}{when}.",
            "{When}the {m}{of} works out to an average of {v}.",
            "The {m}{of} has a mean value of {v}{when}.",
        ],
        [
            "{When}the {m}{of} is {v} on average.",
            "The data show an average {m}{of} of {v}{when}.",
            "Averaging the {m}{of} gives {v}{when}.",
        ],
    ),
    "count": (
        [
            "There are {v} {noun} for {a}{when}.",
            "The number of {noun} for {a} is {v}{when}.",
            "The table lists {v} {a} {noun}{when}.",
            "{a} accounts for {v} {noun}{when}.",
        ],
        ["A total of {v} {noun} are recorded for {a}{when}.", "{a} appears in {v} {noun}{when}."],
    ),
    "share": (
        [
            "{a} accounted for {v} of the total {m}{when}.",
            "{a}'s share of the {m} was {v}{when}.",
            "{When}{v} of the {m} came from {a}.",
            "{a} made up {v} of the overall {m}{when}.",
            "Of the total {m}{when}, {v} belongs to {a}.",
        ],
        ["{a} contributed {v} of the combined {m}{when}."],
    ),
    "difference": (
        [
            "{a}'s {m} was {v} higher than {b}'s{when}.",
            "The difference in {m} between {a} and {b} was {v}{when}.",
            "{When}the {m} of {a} exceeded that of {b} by {v}.",
            "{b} trailed {a} by {v} in {m}{when}.",
        ],
        ["{When}{b} had a {m} {v} lower than {a}.", "The {m} gap between {a} and {b} stood at {v}{when}."],
    ),
    "growth": (
        [
            "{a}'s {m} {rose} by {v} from {y0} to {y1}.",
            "Between {y0} and {y1}, the {m} of {a} {rose} {v}.",
            "{a}'s {m} was {v} {higher} in {y1} than in {y0}.",
            "{a} saw a {v} {rise} in {m} between {y0} and {y1}.",
            "Compared with {y0}, {a}'s {m} was {up} {v} in {y1}.",
            "Over {y0}-{y1}, the {m} of {a} {rose} by {v}.",
        ],
        [
            "From {y0} to {y1}, {a} recorded a {m} {rise} of {v}.",
            "By {y1}, the {m} of {a} was {v} {higher} than in {y0}.",
            "{a}'s {m} went {up} {v} between {y0} and {y1}.",
        ],
    ),
    "largest": (
        [
            "{a} had the {highest} {mm}{when}.",
            "The {thing} with the {highest} {mm}{when} was {a}.",
            "{When}{a} recorded the {largest} {mm} of any {thing}.",
            "The {mm} was {highest} for {a}{when}.",
        ],
        ["{When}the {highest} {mm} was found in {a}.", "{a} is the {thing} with the {largest} {mm}{when}."],
    ),
    "rank": (
        [
            "{a} had the {nth} highest {mm}{when}.",
            "{When}{a} had the {nth}-largest {mm}.",
            "{a} ranked {nth} by {mm}{when}.",
            "The {nth} highest {mm}{when} belonged to {a}.",
            "In terms of {mm}, {a} came {nth}{when}.",
        ],
        ["{a} is the {thing} with the {nth}-highest {mm}{when}."],
    ),
    "extreme": (
        [
            "The {highest} {m}{of} was {v}{when}.",
            "{When}the {largest} {m}{of} was {v}.",
            "The {m}{of} {peaked} at {v}{when}.",
            "At its {highest}, the {m}{of} was {v}{when}.",
        ],
        ["{When}the {highest} recorded {m}{of} is {v}.", "{v} was the {largest} {m}{of}{when}."],
    ),
}
