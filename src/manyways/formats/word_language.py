"""The direction and the proofing language of Word's paragraphs."""

import copy

import langcodes
import regex
from lxml import etree

from manyways.formats.xml_files import Element, child, name_of
from manyways.text.languages import LanguagePair, base_language, is_right_to_left

# Word refuses properties that are out of its schema's order. These must come after each.
_AFTER_LANGUAGE = "eastAsianLayout specVanish oMath rPrChange"
_LATER = {
    ("pPr", "bidi"): """adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents
        suppressOverlap jc textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle
        rPr sectPr pPrChange""",
    ("rPr", "rtl"): f"cs em lang {_AFTER_LANGUAGE}",
    ("rPr", "lang"): _AFTER_LANGUAGE,
    ("tblPr", "bidiVisual"): """tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing
        tblInd tblBorders shd tblLayout tblCellMar tblLook tblCaption tblDescription tblPrChange""",
    ("sectPr", "bidi"): "rtlGutter docGrid printerSettings sectPrChange",
}
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def _key(element: Element, name: str) -> str:
    """A name in the element's namespace."""
    return element.tag.removesuffix(name_of(element)) + name


def _property(properties: Element, name: str) -> Element:
    """The child of this name, added in its place if there is none."""
    if (found := child(properties, name)) is None:
        later = _LATER.get((name_of(properties), name), "").split()
        places = (n for n, each in enumerate(properties) if name_of(each) in later)
        place = next(places, len(properties)) if later else 0
        properties.insert(place, found := etree.SubElement(properties, _key(properties, name)))
    return found


def _switch(properties: Element, name: str, is_on: bool) -> None:
    """Turn a property on or off. Removing it would leave a style's in force."""
    element = _property(properties, name)
    element.attrib.clear()
    if not is_on:
        element.set(_key(element, "val"), "0")


def set_language(paragraph: Element, languages: LanguagePair) -> None:
    """Give a translated paragraph the target's direction, and its text the target's language."""
    target, turns = languages.target, changes_direction(languages)
    is_rtl = is_right_to_left(target)
    if turns:
        _switch(_property(paragraph, "pPr"), "bidi", is_rtl)
    # Word keeps a language for each of three groups of scripts.
    is_east_asian = base_language(target) in ("zh", "yue", "ja", "ko")
    keys = ["val", *["bidi"] * is_rtl, *["eastAsia"] * is_east_asian]
    for run in paragraph.iter(_key(paragraph, "r")):
        text = "".join(each.text or "" for each in run if name_of(each) == "t")
        if not text or next(run.iterancestors(paragraph.tag)) is not paragraph:
            continue
        properties = _property(run, "rPr")
        if turns or is_rtl:
            is_foreign = _LEFT_TO_RIGHT.search(text) and not _RIGHT_TO_LEFT.search(text)
            _switch(properties, "rtl", is_rtl and not is_foreign)
            _copy_formats(properties, is_rtl)
        language = _property(properties, "lang")
        for key in keys:
            language.set(_key(run, key), target if langcodes.tag_is_valid(target) else "x-none")


def _copy_formats(properties: Element, is_rtl: bool) -> None:
    """Copy bold, italics and size to the properties that right-to-left text takes them from."""
    for name in ("b", "i", "sz"):
        old, new = (name, f"{name}Cs") if is_rtl else (f"{name}Cs", name)
        if (known := child(properties, old)) is not None and child(properties, new) is None:
            twin = copy.deepcopy(known)
            twin.tag = _key(known, new)
            known.addnext(twin) if is_rtl else known.addprevious(twin)


def set_direction(root: Element, languages: LanguagePair) -> None:
    """Mirror a part's tables and sections where the direction of writing changes."""
    holders = (
        root.iter(_key(root, "tblPr"), _key(root, "sectPr")) if changes_direction(languages) else ()
    )
    for properties in list(holders):
        name = "bidi" if name_of(properties) == "sectPr" else "bidiVisual"
        _switch(properties, name, is_right_to_left(languages.target))


def changes_direction(languages: LanguagePair) -> bool:
    return is_right_to_left(languages.source) != is_right_to_left(languages.target)
