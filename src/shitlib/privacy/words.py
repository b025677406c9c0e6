"""Small closed groups of German words: the cues around names, and words that only look like names."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.casefold().split())


# Each key becomes a trait that rules can name.
CUES = {
    "ARTICLE": _set(
        """der die das dem den des ein eine einem einen einer eines kein keine keinen im am vom zum zur beim
        ins ans aufs ums sein ihr unser dieser diese dieses mehrere zwei drei vier fünf etwas viel"""
    ),
    "ONE": _set("ein eine einem einen einer eines kein keine keinen sein seine seinem seiner ihrem ihrer"),
    "AT": _set("in aus nach bei nahe richtung fahrtrichtung"),
    "DAY": _set("montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag"),
    "MONTH": _set(
        """januar februar märz april mai juni juli august september oktober november dezember jan feb mrz
        apr jun jul aug sep sept okt nov dez"""
    ),
    "UNIT": _set(
        """uhr h euro eur € % m km kg g cm meter metern kilometer kilometern gramm liter promille jahre
        jahren minuten stunden tage tagen mal personen dm mark"""
    ),
    "TITLE": _set(
        """herr herrn hr fräulein frl dr prof professor professorin doktor med mr mrs ms sir lady pk pok phk
        ephk pom phm pma pka kk kok khk ekhk khm kom pkin pokin phkin kkin kokin khkin pomin phmin ephkin
        ekhkin por kor ltd"""
    ),
    "KIN": _set("frau fr familie ehepaar eheleute eheleuten geschwister gebrüder witwe"),
    "NAMED": _set(
        """namens heißt heiße hieß alias genannt geb geborene name namen vorname vornamen nachname nachnamen
        familienname spitzname spitznamen rufname gez sachbearbeiter sachbearbeiterin ansprechpartner
        ansprechpartnerin verfasser autor autorin"""
    ),
    "SEARCH": _set(
        """vermisstensuche vermisstenfahndung vermisstenfall vermisstenmeldung vermisstensache fahndung
        öffentlichkeitsfahndung personenfahndung vermisst vermisste vermisster vermissten gesuchte gesuchter
        gesuchten mordfall"""
    ),
    "SAYS": _set("sagte sagt erklärte erklärt betonte betont meinte meint erläutert erläuterte so laut"),
    "PARTICLE": _set("von van vom zu de del della di da du le la el al bin ben ibn abu ter ten dos"),
    "QUARTER": _set(
        """ortsteil ortsteils ortsteilen stadtteil stadtteils stadtteilen stadteil stadteilen bauerschaft ot
        ortslage ortschaft"""
    ),
    "AREA": _set(
        """stadt gemeinde kreis kreises landkreis landkreises lkr lkrs ldkr lk bezirk stadtbezirk raum
        gemarkung stadtgebiet ortseingang ortsausgang anschlussstelle as abfahrt ausfahrt autobahnkreuz
        kreuz dreieck bahnhof bahnhofs hauptbahnhof hbf haltestelle haltepunkt station s-bahnhof u-bahnhof
        raststätte rastanlage flughafen polizei kripo kriminalpolizei feuerwehr amtsgericht landgericht
        wache klinikum staatsanwaltschaft polizeiinspektion polizeipräsidium polizeistation polizeirevier pi
        lpi kpi pp ereignisort tatort unfallort ort"""
    ),
    "STOP": _set(
        """haltestelle bushaltestelle straßenbahnhaltestelle tramhaltestelle endhaltestelle u-bahnhaltestelle
        s-bahnhaltestelle u-bahn-haltestelle s-bahn-haltestelle haltepunkt u-bahnstation s-bahnstation
        u-bahn-station s-bahn-station u-bahnhof u-bahnhofs u-bahnhofes s-bahnhof s-bahnhofs s-bahnhofes"""
    ),
    "MAKE": _set("marke marken typ typs modell modells hersteller herstellers fabrikat"),
    "AFTER_NAME": _set("sie telefon tel fax mobil handy e-mail email mail pressestelle polizei foto bild"),
    "LANDSCAPE": _set("ruhr rheinland rhld westf lippe oder saar lahn sieg ems harz elbe weser eifel pfalz"),
    # Germany's longer rivers, without those that are everyday words (Sieg, Lippe, Leine, Regen).
    "RIVER": _set(
        """rhein main mosel neckar donau elbe oder weser ems spree havel saale ruhr saar lahn isar inn lech
        iller altmühl naab pegnitz regnitz tauber jagst enz nidda kinzig fulda werra eder diemel wupper erft
        emscher rur niers ahr unstrut ilm neiße dahme peene warnow trave eider alster oker wümme"""
    ),
    "BESIDE": _set(
        """zentrum nähe norden süden osten westen nördlich südlich östlich westlich innenstadt altstadt rand
        stadtrand ortsrand bürgermeister bürgermeisterin außerhalb innerhalb einwohner bahnhof
        stadtgebiet"""
    ),
    # Trades so rare today that the word is a surname unless it has an article.
    "TRADE": _set("müller schneider weber schäfer wagner zimmermann krämer köhler meier schuster"),
    "PREFIX": _set("bad alt neu groß klein sankt st"),
    "COMPASS": _set("nord süd ost west mitte zentrum innenstadt altstadt city land stadt"),
    "BRAND": _set(
        """audi bmw vw volkswagen opel ford mercedes benz daimler porsche skoda škoda seat cupra renault
        peugeot citroen citroën fiat alfa lancia toyota honda mazda nissan mitsubishi subaru suzuki hyundai
        kia dacia volvo saab tesla jeep chrysler chevrolet dodge jaguar rover ferrari maserati lamborghini
        bentley lexus daihatsu daewoo lada smart mini iveco scania daf yamaha kawasaki ducati aprilia
        piaggio vespa simson harley davidson ktm trabant multicar cube bulls pegasus apple samsung huawei
        nokia sony bosch makita hilti stihl rolex adidas nike"""
    ),
}

# Offices and occupations that stand before a name, also as the end of a compound. After a rank, hardly
# anything else does.
RANKS = tuple(
    _set(
        """kommissar präsident direktor sprecher minister bürgermeister polizeimeister obermeister
        hauptmeister polizeirat kriminalrat oberrat landrat senator kanzler staatssekretär pfarrer"""
    )
)
ROLES = (*RANKS, *_set("leiter stadtrat anwalt richter chef trainer beamte beamter beamtin kollege kollegin"))
ROLES += ("zeuge", "zeugin", "vorsitzende")

# First names that are also words, but in news hardly ever that word.
GIVEN = _set("kai malte lasse ahmet iris jasmin milan nick sam maren oscar maya amin urs marlen berat adele")

# Authorities and turn-offs, which are called after their place.
SEATS = tuple(_set("inspektion revier reviers präsidium präsidiums direktion abzweig abzweigs landkreisen"))

DERIVED = tuple(_set("ung ungen heit keit schaft tion ität nis erin innen ige iger igen"))
TIMES = (*CUES["DAY"], *_set("zeit nacht morgen abend wochen mittag vormittag nachmittag"))
DIRECTIONS = _set("nord süd ost west")

# Endings that no place has.
ABSTRACT = tuple(_set("ung heit keit haft nähe gewahrsam stelle zentrale dienst dienste polizei gruppe"))

# Ordinary in news, though the dictionaries miss them or know them only as names.
KEEP = _set(
    """aldi lidl rewe edeka netto penny norma kaufland rossmann tegut ikea obi aral shell esso sparkasse
    mcdonalds telekom vodafone amazon ebay paypal google microsoft facebook instagram whatsapp twitter
    youtube tiktok telegram iphone ipad playstation lufthansa edding golf polo passat touran tiguan caddy
    astra corsa vectra zafira fiesta focus mondeo octavia fabia clio twingo sprinter vito ducato transit pkw
    lkw pkws lkws krad kfz suv pedelec pedelecs scooter bike bikes quad van cabrio roller navi navis
    cannabis marihuana haschisch crystal meth crack speed ecstasy amphetamin amphetamine btm joint corona
    covid halloween silvester ostern pfingsten weihnachten graffiti graffito tag tags hitler nazi kripo soko
    ots dpa update news online live top open air team security fake phishing love scamming media social mail
    app apps hotline shop center city bar park tram taxi bus laptop tablet smartphone hauptbahnhof
    innenstadt altstadt kennzeichen südwesten südosten nordwesten nordosten west ost nord süd europa amerika
    afrika asien england holland russland usa großbritannien tschechien nrw nordrhein westfalen württemberg
    anhalt pfalz holstein mecklenburg vorpommern rheinland bayern eintracht sommerferien osterferien
    herbstferien opa oma mio min nr tel str ca bzw ggf inkl co mo di mi do sa niederlande niederlanden
    kosovo cybercrime smartphones vapes ketamin st mrd kennz lfd bitcoin bitcoins vape gmbh pol bpol bpoli
    fw hza lka bka sek thw drk adac tüv dna ice bab öpnv"""
)

# With a direction before them, these name a part of Germany: Nordhessen, Mittelfranken.
REGIONS = _set(
    """baden bayern brandenburg franken friesland hessen holstein lausitz mecklenburg niedersachsen pfalz
    pommern sachsen schwaben thüringen westfalen württemberg"""
)

# Towns that read as ordinary words even after "in", "aus", "nach" or "bei".
IDIOMS = _set(
    """brand regen norden osten altenheim altstadt innenstadt neubau hauptbahnhof zoo kirchen wald haus berg
    kuchen zimmern steinen wissen stelle buch lauf leck schutz sicht not kraft bach see feld garten
    graben rot gelb grün"""
)

# Endings of street names. The first kind names a street unless it is one of GENERIC; the second kind only
# if no dictionary has the word; the third only after another name.
STREETS = tuple(_set("straße str allee gasse chaussee gässchen promenade twiete"))
MISSPELT_STREETS = ("traße", "staße", "sraße", "starße", "strase", "straß")
WAYS = tuple(
    _set(
        """weg platz ring damm ufer pfad steig stieg zeile wall graben kamp brücke park viertel siedlung
        vorstadt kiez kreis tunnel kreisel anger"""
    )
)
VENUES = tuple(
    _set(
        """markt tor hof see berg tal wald feld kanal anlage schule gymnasium kirche halle haus center
        stadion klinik krankenhaus arena bad passage heim straßen"""
    )
)
GENERIC = tuple(
    _set(
        """einbahnstraße bundesstraße landstraße landesstraße kreisstraße staatsstraße seitenstraße
        nebenstraße querstraße spielstraße schnellstraße vorfahrtsstraße vorfahrtstraße umgehungsstraße
        zufahrtsstraße zufahrtstraße verbindungsstraße fahrradstraße einkaufsstraße anliegerstraße
        waschstraße verkehrsstraße durchgangsstraße kraftfahrstraße parallelstraße wohnstraße stichstraße
        sackgasse rettungsgasse seitengasse parkplatz stellplatz spielplatz sportplatz rastplatz vorplatz
        arbeitsplatz lagerplatz campingplatz sitzplatz schlafplatz grillplatz bolzplatz übungsplatz
        festplatz abstellplatz gehweg radweg fußweg feldweg heimweg hauseweg fluchtweg schutzweg
        wirtschaftsweg verbindungsweg gängerweg wanderweg rettungsweg schulweg fahrdamm bahndamm bürgersteig
        bahnsteig straßengraben autobahnbrücke bahnbrücke gängerbrücke schilderbrücke landkreis
        bekanntenkreis wohnviertel wohnsiedlung gewerbepark industriepark solarpark fuhrpark schlagring
        ohrring ehering goldring zuweg verteilerkreis überweg rückweg umweg bremsweg seitenweg waldweg
        ausweg rundweg luftweg seeweg rechtsweg postweg tennisplatz golfplatz fußballplatz flugplatz
        standplatz halteplatz schauplatz schrottplatz bauplatz studienplatz kitaplatz ausbildungsplatz
        startplatz landeplatz stadtviertel rotlichtviertel dreiviertel drogenring händlerring
        schleuserring"""
    )
)

# How the names of villages end.
VILLAGES = tuple(
    _set(
        """dorf berg bach hausen heim feld felde burg hof hofen tal thal stein stadt stedt städt stetten
        ingen rode roda reuth rath leben itz ow au hagen kirchen brück bruck furt born brunn walde ach
        weiler beck büttel hain grün horst hövel scheid siepen büren lohe wald"""
    )
)

NUMBERS = """null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn
    sechzehn siebzehn achtzehn neunzehn zwanzig""".split()  # noqa: SIM905
