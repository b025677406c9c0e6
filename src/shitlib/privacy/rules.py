"""The phrasings that give a name away, in the notation of `tokens`. Earlier rules win."""

NAME = "STRANGE|DEMONYM|FIRST|LAST&CAP&!TITLE|KIN|ARTICLE|AT"  # could be a name, given a reason
SURE_FIRST = "FIRST&STRANGE"
CUE = "TITLE|KIN|ARTICLE|AT|TIME|SEARCH|AREA|AFTER_NAME|AGED|METROPOLIS|OFFICE"
SURNAME = f"CAP&STRANGE|LAST|FIRST|SHORT|GUESSED|TOWN|DEMONYM&!{CUE}"  # any word that might be one
NO_ARTICLE = "!ARTICLE|ADJECTIVE|FIGURE"  # names go without one
LOCALITY = "STRANGE|VILLAGE|TOWN&CAP&!KEEP|IDIOM"
RARE_LOCALITY = f"{LOCALITY}&!COMMON"
BIG = "CITY&CAP&!IDIOM"
WAY = "WAY|STREET|tor|markt|berg|feld|see|kreuz|dreieck|wald|forst|heide|landwehr|warte|hof|höhe"
MID_SENTENCE = "LOWER|COMMA|OPEN|WAY|STREET|ecke|höhe|bereich|AREA"
LEADS_STREET = "CAP&am|im|an|auf|zum|zur|in|unter|hinter|vor|beim|bei&!UPPER"

FIGURES = [
    ("date", "[DATE]"),
    ("date", "[DAYMONTH] DOT !uhr|h"),
    ("date", "am|vom|dem|den|DAY [DAYMONTH] !UNIT|FIGURE"),
    ("date", "[SMALL DOT MONTH&CAP YEAR?]"),
    ("age", "[AGED]"),
    ("age", "[SMALL] DASH? jährige|jähriger|jährigen|jähriges|jährigem|jährig"),
    ("age", "[SMALL] DASH? und|bis|oder|bzw|COMMA DOT? AGED"),
    ("age", "[SMALL] jahre|jahren|monate|j DOT? alt|alte|alter|alten|altes|altem|COMMA|CLOSE"),
    ("age", "alter von|zwischen|COLON? [SMALL]"),
    ("age", "[SMALL] bis|und|DASH|COMMA @age"),
    ("age", "@age bis|und|DASH|COMMA [SMALL] !uhr"),
    ("age", "CAP|DOT|AGED OPEN [SMALL] CLOSE|COMMA|SLASH"),
    ("age", "OPEN m|w SLASH|COMMA? [SMALL] CLOSE|COMMA|SLASH"),
    ("age", "@age COMMA|SLASH|und [SMALL] CLOSE|COMMA|SLASH|und|jahren"),
    ("keep", "BRAND [ROAD|INITIAL|STRANGE&!PLACE]"),
    ("keep", "MAKE COLON? QUOTE? [CAP&!PLACE]"),
    ("keep", "din [ROAD|INITIAL]"),
    ("road", "[ROAD&!s]"),
    ("road", "INITIAL&a|b|l|k [HOUSE|FIGURE&!DATE|AGED|DAYMONTH] !UNIT"),
    (
        "road",
        "bab|autobahn|bundesautobahn|bundesstrasse|landesstrasse|kreisstrasse|staatsstrasse [HOUSE|YEAR]",
    ),
]

STREETS = [
    ("keep", "je nach [ANY]"),
    ("keep", "z|u|d|o|i|s DOT [INITIAL&b|a|h|g|t|v|u] DOT"),
    ("street", "[STREET|marktplatz|rathausplatz|dorfplatz|schlossplatz|kirchplatz]"),
    ("demonym", f"[CAP&ER&!COMMON|KEEP&STRANGE|DEMONYM|TOWN] {WAY}"),
    ("demonym", "[CAP&ER&!ARTICLE|INFLECTED|KEEP] strasse|str|allee|landstrasse|chaussee|gasse"),
    ("demonym", f"!BREAK [CAP&ER&!ARTICLE|KEEP] {WAY}&!GENERIC"),
    ("address", f"{MID_SENTENCE} [CAP&INFLECTED&!ARTICLE|UPPER] WAY&!GENERIC"),
    ("address", "ARTICLE [CAP&INFLECTED&!ARTICLE|UPPER] @street"),
    ("address", "ARTICLE [CAP&INFLECTED&!ARTICLE|UPPER] @demonym WAY"),
    ("address", "[STRANGE&!PLACE] strasse|str|allee|platz|weg&CAP"),
    ("spot", "strasse|platz|allee der|des [CAP&!TIME]"),
    ("stem", "[CAP] DASH SLASH|COMMA|und|ecke|zur|bzw ecke|DOT? @street"),
    ("stem", "[CAP] DOT DASH @street"),
    ("stem", "[STRANGE&!PLACE] DASH WAY|STREET&!GENERIC"),
    ("spot", f"{MID_SENTENCE} {LEADS_STREET} der|dem|den? CAP&INFLECTED? [CAP&!TIME|MONTH|INFLECTED|KEEP]"),
    ("spot", f"strasse|AREA QUOTE {LEADS_STREET} der|dem|den? CAP&INFLECTED? [CAP]"),
    ("spot", f"LOWER QUOTE {LEADS_STREET} der|dem|den? CAP&INFLECTED? [CAP] QUOTE"),
    ("spot", f"NOUN {LEADS_STREET} der|dem|den? CAP&INFLECTED [CAP&!TIME]"),
    ("spot", f"BREAK {LEADS_STREET} der|dem|den? CAP&INFLECTED? [CAP&!TIME|KEEP|CITY] SLASH"),
    ("address", f"{LEADS_STREET} der|dem|den? [CAP&INFLECTED] @spot"),
    ("spot", "strasse QUOTE [CAP] QUOTE"),
    ("spot", "auf|in der strasse am|im [CAP&!TIME|GENERIC|bereich|rahmen]"),
    ("spot", "der strasse [STRANGE|VILLAGE]"),
]

# A town straight after a preposition is no first name (in Hagen, aus Lotte), so this goes before persons.
TOWNS_FIRST = [
    ("place", f"in|aus|richtung|fahrtrichtung [{BIG}]"),
    ("place", "in|aus|richtung|fahrtrichtung [PLACE]"),
    ("addition", "[PREFIX&CAP] PLACE"),
    ("addition", "[sankt|st&CAP DOT?] STRANGE|TOWN"),
    ("addition", f"{NO_ARTICLE} [bad&CAP] {LOCALITY}"),
    ("place", f"@addition [{LOCALITY}]"),
]

PERSONS = [
    ("person", "[PERSON]"),
    ("person", f"TITLE&CAP DOT? [{NAME}]"),
    ("person", f"herr|herrn|dr|prof|phk|pok|khk|kok|ephk|ekhk DOT? [{SURNAME}]"),
    ("person", "TITLE|KIN|ROLE|AGED&CAP|AGED DOT? [INITIAL] DOT"),
    ("person", f"TITLE|KIN&CAP PARTICLE&!von|vom|zu der|den? [{SURNAME}]"),
    ("person", "TITLE&CAP von|vom|zu der|den? [CAP&!ARTICLE|TIME]"),
    ("person", "herr|herrn|frau von [CAP&ARTICLE]"),
    ("person", "BREAK OPEN [TINY&!ARTICLE] CLOSE"),
    ("person", f"TITLE QUOTE in [{SURNAME}]"),
    ("person", f"KIN|ROLE|NAMED&CAP|LOWER [{NAME}&!COMMON|DEMONYM|PLACE]"),
    ("person", f"KIN [{NAME}&USUAL|STRANGE|DEMONYM]"),
    ("person", f"ROLE|NAMED [{NAME}&USUAL&!KEEP]"),
    ("person", f"NAMED COLON|QUOTE QUOTE? [{NAME}]"),
    ("person", f"namens|alias|heisst|hiess QUOTE? [{SURNAME}]"),
    ("person", "AGED|SEARCH|alte|alten&!CAP [FIRST&CAP&USUAL|STRANGE&!PLACE|KEEP]"),
    ("person", f"[{SURE_FIRST}&!PLACE]"),
    ("person", "[FIRST&CAP&!ARTICLE|AT|KEEP] STRANGE|USUAL&!PLACE|KEEP&LAST|STRANGE&CAP&!COMMON"),
    ("person", f"[FIRST&CAP&USUAL|STRANGE&!ARTICLE|AT] {NAME}&LAST&!KEEP"),
    ("person", "[STRANGE|FIRST&CAP&!ARTICLE|AT|KEEP] INITIAL&!a DOT"),
    ("person", "[STRANGE|FIRST&CAP&!ARTICLE|AT|KEEP] INITIAL DOT !m|d"),
    ("person", "AGED|SEARCH&!CAP [CAP&SHORT] INITIAL DOT"),
    ("person", "[STRANGE&!PLACE] CAP&LAST&USUAL|STRANGE&!PLACE|KEEP"),
    ("person", "AGED|SEARCH&!CAP [STRANGE&!LISTED|PLACE|VILLAGE]"),
    ("person", "[STRANGE&!PLACE|LISTED] OPEN @age"),
    ("person", "[FIRST&USUAL&CAP] OPEN @age"),
    ("person", f"SEARCH DASH|COLON|nach? [{SURNAME}] COMMA {NAME}&FIRST|STRANGE&!PLACE"),
    ("person", f"SEARCH DASH|COLON|nach? @person COMMA [{NAME}]"),
    ("person", f"[{NAME}&STRANGE|USUAL&!PLACE|KEEP] COMMA @person"),
    ("person", f"BREAK|OPEN [{SURNAME}&!KEEP] COMMA {SURE_FIRST} BREAK|OPEN|CLOSE|COMMA"),
    ("person", f"[INITIAL] DOT {NAME}&LAST&STRANGE|USUAL&!KEEP"),
    ("person", f"{NO_ARTICLE} [{SURNAME}&!KEEP|PLACE] COMMA @person&FIRST EDGE|OPEN|DOT"),
    ("person", f"[{SURNAME}&!KEEP] COMMA|OPEN TITLE&UPPER"),
    ("person", f"i DOT a|v DOT [{SURNAME}]"),
    ("person", f"gez DOT [{SURNAME}]"),
    ("person", f"{NO_ARTICLE} [TRADE&CAP]"),
    ("person", "SAYS [LAST&USUAL&CAP&!KEEP]"),
    ("person", "OPEN [LAST&USUAL&CAP&!KEEP|PLACE] CLOSE"),
]

# Run twice or more, since each round adds one more part of a long name.
NAME_PARTS = [
    ("person", f"@person&!GENITIVE [{SURNAME}&!UPPER]"),
    ("person", f"@person [{SURNAME}&UPPER&NOUN|STRANGE|LAST|UNKNOWN]"),
    ("person", "@person [INITIAL]"),
    ("person", f"@person PARTICLE der|den? [{NAME}&!COMMON|CITY]"),
    ("person", f"@person PARTICLE&!von|vom|zu|da|bin der|den? [{SURNAME}]"),
    ("person", "@person&FIRST von der|den [CAP&LAST|TOWN&!WAY|AREA]"),
    ("person", "@person DOT DASH? [INITIAL] DOT"),
    ("person", f"[STRANGE|INITIAL&!PLACE] @person"),
    ("person", "!FIGURE [INITIAL] DOT DASH? @person"),
]

PLACES = [
    ("place", "[PLACE]"),
    ("demonym", "[DEMONYM]"),
    ("place", f"AT [{BIG}]"),
    ("place", f"AT|zwischen [{RARE_LOCALITY}&!LISTED]"),
    ("place", "in|aus|richtung|fahrtrichtung [LISTED&STRANGE]"),
    ("place", f"richtung|fahrtrichtung|QUARTER [{LOCALITY}]"),
    ("place", "QUARTER|landkreis|landkreises|lkr|lkrs [CAP&!COMMON|KEEP]"),
    ("place", "bereich|QUARTER|AREA QUOTE CAP&INFLECTED? [CAP&!COMMON|KEEP] QUOTE"),
    ("place", f"AREA COLON? [{RARE_LOCALITY}]"),
    ("place", f"AREA COLON? [{BIG}]"),
    ("place", f"EDGE|CLOSE|COLON|DASH|DOT|FIGURE|SLASH [{BIG}] COLON|SLASH|DASH"),
    ("place", f"EDGE|CLOSE|DASH [{BIG}] DOT|COMMA|EDGE|OPEN"),
    ("place", f"EDGE|CLOSE|DASH|FIGURE [{RARE_LOCALITY}] COLON|SLASH"),
    ("place", "[CAP&!ARTICLE] OPEN ots CLOSE"),
    ("place", f"FIVE [{BIG}]"),
    ("place", f"von|zwischen [{BIG}] nach|und|bis|kommend|aus|in|richtung"),
    ("place", f"BESIDE von [{BIG}]"),
    ("place", "von [VILLAGE&CAP]"),
    ("place", "EDGE [VILLAGE&CAP] DASH"),
    ("place", f"[{BIG}] OPEN|SLASH|am|im REGION&!PLAIN"),
    ("place", f"[{BIG}] OPEN|SLASH LANDSCAPE"),
    ("addition", "@place [SLASH LANDSCAPE&CAP]"),
    ("addition", "@place [an|a DOT? der|d DOT? LANDSCAPE&CAP]"),
    ("place", f"LOWER&{NO_ARTICLE} [{BIG}&METROPOLIS&!mitte|hof|essen|halle]"),
    ("place", f"LOWER&{NO_ARTICLE} [{BIG}&!NOUN|UPPER]"),
    ("place", f"{NO_ARTICLE} [TOWN|VILLAGE&CAP&!COMMON|KEEP|IDIOM&CITY|STRANGE]"),
    ("place", "im|am|vom|zum [STRANGE&!LISTED|FIRST]"),
    ("place", "am|vom|zum [VILLAGE]"),
    ("place", f"@place COMMA|SLASH|und|oder|bzw|nach [{RARE_LOCALITY}&!LISTED]"),
    ("place", f"@place SLASH|und [{BIG}]"),
    ("place", f"[{BIG}] SLASH|und @place"),
    ("place", f"@place DASH [{RARE_LOCALITY}&!LISTED]"),
    ("addition", "@place [am|im|a|i|bei|b|ob|an|in|vor DOT? der|d? DOT? REGION&!PLAIN|CITY]"),
    ("addition", "@place [a|i DOT INITIAL DOT]"),
    ("addition", "@place [a|i|b|v&LOWER DOT d? DOT? CAP]"),
    ("addition", "@place [OPEN REGION|STRANGE|LANDSCAPE&!CITY DOT? CLOSE]"),
    ("addition", "@place [SLASH REGION&!PLAIN|CITY]"),
    ("addition", "@place [COMPASS&CAP&!stadt|land]"),
    ("addition", "[PREFIX&CAP] @place"),
]

# What is left. A name without an article is taken for a person's, whatever it is.
LEFTOVERS = [
    ("person", "!des|eines [STRANGE&LAST&USUAL]"),
    ("person", f"{NO_ARTICLE} [STRANGE&!LISTED|UPPER|REGION]"),
    ("person", "[STRANGE&!LISTED|UPPER] STRANGE&!LISTED"),
    *NAME_PARTS[:3],
    ("postcode", "[FIVE] @place"),
    ("postcode", "[FIVE] @addition"),
    ("postcode", "plz|postleitzahl|postfach COLON? [FIVE]"),
    ("house", "@street DOT? [HOUSE] !UNIT|DOT|COLON"),
    ("house", "@street [HOUSE] DOT|COLON !MONTH|FIGURE"),
    ("house", "@spot QUOTE? [HOUSE] !UNIT"),
    ("house", f"@demonym {WAY} DOT? [HOUSE] !UNIT"),
    ("house", f"@address WAY? DOT? [HOUSE] !UNIT"),
    ("house", "@house SLASH|DASH|bis|und [HOUSE] !UNIT"),
    ("house", "hausnummer|hausnr|haus-nr|anwesen|anwesens DOT? [HOUSE]"),
    ("house", "@street nr DOT? [HOUSE]"),
    ("postcode", "@house COMMA|in? [FIVE]"),
    # Here an ordinary word stands where a surname would: the row is rejected.
    ("doubt", "[DOUBT]"),
    ("doubt", f"LOWER|COMMA&{NO_ARTICLE} frau|familie [{SURNAME}&!KEEP|opfer]"),
    ("doubt", f"frau|familie [{SURNAME}&!KEEP|opfer] OPEN|COMMA|SAYS|aus|wird|ist|hat|war|wurde|vermisst"),
    ("doubt", f"{NO_ARTICLE} [LAST&USUAL&CAP&!KEEP|ARTICLE] SAYS&!so|laut"),
    ("doubt", "!ARTICLE|FIGURE|INITIAL|DOT [INITIAL] DOT INITIAL DOT LOWER|OPEN|COMMA"),
    ("doubt", "der|die|dem|den|des|ROLE|beschuldigte|beschuldigten|angeklagte [INITIAL] DOT LOWER|OPEN"),
]

RULES = [*FIGURES, *STREETS, *TOWNS_FIRST, *PERSONS, *NAME_PARTS, *NAME_PARTS, *PLACES, *LEFTOVERS]
