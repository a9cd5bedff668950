"""A synthetic Spanish-English phrasebook, from a small model-written grammar.

Each entry is `Spanish = English | other English ...`. Every Spanish sentence therefore has several
right translations, all of which are known.
"""

import random
import re
from dataclasses import dataclass
from itertools import product

_GRAMMAR = {
    "sentence": """
        ¿Dónde está {place}? = Where is {place}? | Where can I find {place}?
        ¿Cómo llego a {place}? = How do I get to {place}? | Which way is {place}?
        ¿A qué hora abre {place} {when}? = What time does {place} open {when}?
            | When does {place} open {when}?
        ¿Cuánto cuesta {thing}? = How much is {thing}? | How much does {thing} cost?
        Quisiera {thing}, por favor. = I would like {thing}, please. | Could I have {thing}, please?
        {person} necesita {thing}. = {person} needs {thing}. | {person} is in need of {thing}.
        {person} busca {thing}. = {person} is looking for {thing}.
            | {person} is trying to find {thing}.
        {person} no tiene {thing}. = {person} does not have {thing}.
            | {person} doesn't have {thing}.
        {person} va a {place} {when}. = {person} is going to {place} {when}.
            | {person} will go to {place} {when}.
        {person} quiere {activity} {when}. = {person} wants to {activity} {when}.
            | {person} would like to {activity} {when}.
        {person} tiene que {activity}. = {person} has to {activity}. | {person} must {activity}.
        {person} está en {place}. = {person} is at {place}.
        Ayer compré {thing} cerca de {place}. = I bought {thing} near {place} yesterday.
            | Yesterday I bought {thing} near {place}.
        ¿Podemos {activity} en {place}? = Can we {activity} at {place}?
            | Are we allowed to {activity} at {place}?
        No puedo {activity} {when}. = I can't {activity} {when}.
            | I am not able to {activity} {when}.
        Nos vemos en {place} {when}. = See you at {place} {when}. | We'll meet at {place} {when}.
    """,
    "place": """
        la estación = the station | the train station
        la farmacia = the pharmacy | the chemist's | the drugstore
        la tienda = the shop | the store
        el cine = the cinema | the movie theater
        el puerto = the port | the harbour
        el mercado = the market
        el museo = the museum
        el banco = the bank
        la playa = the beach
        la biblioteca = the library
        el aeropuerto = the airport
        la piscina = the pool | the swimming pool
        el ayuntamiento = the town hall | the city hall
        la gasolinera = the petrol station | the gas station
    """,
    "thing": """
        un billete = a ticket
        una bicicleta = a bicycle | a bike
        un coche = a car
        una linterna = a torch | a flashlight
        un paraguas = an umbrella
        un móvil = a mobile phone | a cell phone
        una mochila = a backpack | a rucksack
        un regalo = a present | a gift
        un jersey = a sweater | a jumper
        un mapa = a map
        una toalla = a towel
        una galleta = a biscuit | a cookie
        un sofá = a sofa | a couch
        una manta = a blanket
    """,
    "person": """
        mi madre = my mother | my mum
        mi padre = my father | my dad
        mi abuela = my grandmother | my grandma
        mi hermano = my brother
        mi hermana = my sister
        nuestro vecino = our neighbour
        el médico = the doctor | the physician
        el niño = the boy | the child
        la profesora = the teacher
        mi jefe = my boss | my manager
    """,
    "activity": """
        comer = eat | have a meal
        descansar = rest | take a break
        nadar = swim | go swimming
        trabajar = work
        pasear = take a walk | go for a walk
        esperar = wait
        cenar = have dinner | have supper
        bailar = dance
        hacer fotos = take photos | take pictures
        estudiar = study
    """,
    "when": """
        hoy = today
        mañana = tomorrow
        esta noche = tonight | this evening
        el lunes = on Monday
        el viernes = on Friday
        el sábado = on Saturday
        la semana que viene = next week
    """,
}
_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Phrase:
    spanish: str
    english: tuple[str, ...]


def _entries(text: str) -> list[Phrase]:
    lines = re.sub(r"\n\s*\|", " |", text).strip().split("\n")
    sides = (line.strip().split(" = ") for line in lines)
    return [Phrase(spanish, tuple(english.split(" | "))) for spanish, english in sides]


def phrasebook(seed: int = 1) -> list[Phrase]:
    """Every sentence of the grammar once, in a seeded order in which all patterns come early."""
    entries = {name: _entries(text) for name, text in _GRAMMAR.items()}
    chance = random.Random(seed)
    ranked = []
    for pattern in entries["sentence"]:
        slots = _SLOT.findall(pattern.spanish)
        fillings = list(product(*(entries[slot] for slot in slots)))
        for words in fillings:
            rank = chance.random() * len(fillings) ** 0.5
            ranked.append((rank, _fill(pattern, dict(zip(slots, words, strict=True)))))
    return [phrase for _, phrase in sorted(ranked, key=lambda pair: pair[0])]


def _fill(pattern: Phrase, words: dict[str, Phrase]) -> Phrase:
    spanish = pattern.spanish.format(**{slot: word.spanish for slot, word in words.items()})
    spanish = spanish.replace(" a el ", " al ").replace(" de el ", " del ")
    english = (
        wording.format(**dict(zip(words, choice, strict=True)))
        for wording in pattern.english
        for choice in product(*(word.english for word in words.values()))
    )
    return Phrase(_capitalised(spanish), tuple(map(_capitalised, english)))


def _capitalised(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
