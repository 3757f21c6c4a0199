"""Invented documents in four languages, with plain questions. "-" marks one that the document does not answer."""

DOCUMENTS = {
    "en": """# Orsk harbour lighthouse

The Orsk lighthouse stands on Gull Point, north of the harbour. It was designed by the engineer Mara Tennick and first
lit on 3 June 1894. A pair of iron galleries runs round the tower. The tower is 41 metres tall, and its stair has 212
steps. The lamp was electrified in 1952 because oil had become hard to ship.

## Visiting

An adult ticket costs $12. Children under six get in free. A tour takes 45 minutes. Dogs are not allowed in the tower.
The keeper's cottage now houses a café. Refunds are available for 30 days after purchase.

## Staff

| Name | Role | Joined |
| --- | --- | --- |
| Ivo Brandt | Curator | 2015 |
| Lena Okafor | Guide | 2019 |
""",
    "es": """# El faro de Orsk

El faro de Orsk se encuentra en Punta Gaviota. Fue diseñado por la ingeniera Mara Tennick y se inauguró el 3 de junio de
1894. Dos galerías de hierro rodean la torre. La torre mide 41 metros y su escalera tiene 212 peldaños. La entrada
cuesta 12 euros. La casa del farero alberga ahora una cafetería. No se admiten perros en la torre.
""",
    "de": """# Der Leuchtturm von Orsk

Der Leuchtturm von Orsk steht in Möwenau. Er wurde von der Ingenieurin Mara Tennick entworfen und am 3. Juni 1894
eröffnet. Zwei eiserne Galerien umgeben den Turm. Der Turm ist 41 Meter hoch, und seine Treppe hat 212 Stufen. Der
Eintritt kostet 12 Euro. Das Wärterhaus beherbergt heute ein Café. Hunde sind im Turm nicht erlaubt.
""",
    "fr": """# Le phare d'Orsk

Le phare d'Orsk se trouve à Kerlouan. Il a été conçu par l'ingénieure Mara Tennick et inauguré le 3 juin 1894. Deux
galeries en fer entourent la tour. La tour mesure 41 mètres et son escalier compte 212 marches. Le billet coûte
12 euros. La maison du gardien abrite aujourd'hui un café. Les chiens ne sont pas admis dans la tour.
""",
}

_QUESTIONS = """
en | Where is the Orsk lighthouse? | Gull Point
en | Who designed the Orsk lighthouse? | Mara Tennick
en | who designed the lighthouse | Mara Tennick
en | When was the Orsk lighthouse first lit? | 3 June 1894
en | How tall is the tower? | 41 metres
en | What is the height of the Orsk lighthouse? | 41 metres
en | How many steps does the stair have? | 212
en | Why was the lamp electrified? | oil had become hard to ship
en | How much does an adult ticket cost? | $12
en | How long does a tour take? | 45 minutes
en | For how many days are refunds available? | 30 days
en | Are dogs allowed in the tower? | No
en | What does the keeper's cottage house now? | café
en | What is the role of Lena Okafor? | Guide
en | Who is the curator? | Ivo Brandt
en | How wide is the Orsk lighthouse? | -
en | How many visitors does the lighthouse get? | -
en | Who owns the Orsk lighthouse? | -
en | Who designed the Karsk lighthouse? | -
en | When did the café open? | -
en | How much does parking cost? | -
en | Does the lighthouse have a lift? | -
es | ¿Dónde se encuentra el faro de Orsk? | Punta Gaviota
es | ¿Quién diseñó el faro de Orsk? | Mara Tennick
es | ¿Cuándo se inauguró el faro de Orsk? | 3 de junio de 1894
es | ¿Cuánto mide la torre? | 41 metros
es | ¿Cuántos peldaños tiene la escalera? | 212
es | ¿Cuánto cuesta la entrada? | 12 euros
es | ¿Qué alberga la casa del farero? | cafetería
es | ¿Se admiten perros en la torre? | No
es | ¿Cuánto pesa la torre? | -
es | ¿Quién compró el faro de Orsk? | -
es | ¿Cuándo cerró el faro de Orsk? | -
de | Wo steht der Leuchtturm von Orsk? | Möwenau
de | Wer hat den Leuchtturm von Orsk entworfen? | Mara Tennick
de | Wann wurde der Leuchtturm von Orsk eröffnet? | 3. Juni 1894
de | Wie hoch ist der Turm? | 41 Meter
de | Wie viele Stufen hat die Treppe? | 212
de | Was kostet der Eintritt? | 12 Euro
de | Was beherbergt das Wärterhaus? | Café
de | Sind Hunde im Turm erlaubt? | Nein
de | Wie schwer ist der Turm? | -
de | Wer hat den Leuchtturm von Orsk gekauft? | -
de | Wann wurde der Leuchtturm von Orsk geschlossen? | -
fr | Où se trouve le phare d'Orsk ? | Kerlouan
fr | Qui a conçu le phare d'Orsk ? | Mara Tennick
fr | Quand le phare d'Orsk a-t-il été inauguré ? | 3 juin 1894
fr | Quelle est la hauteur de la tour ? | 41 mètres
fr | Combien de marches compte l'escalier ? | 212
fr | Combien coûte le billet ? | 12 euros
fr | Qu'abrite la maison du gardien ? | café
fr | Les chiens sont-ils admis dans la tour ? | Non
fr | Combien pèse la tour ? | -
fr | Qui a acheté le phare d'Orsk ? | -
fr | Quand le phare d'Orsk a-t-il fermé ? | -
"""
QUESTIONS = [line.split(" | ") for line in _QUESTIONS.strip().splitlines()]
