"""NIST keyword search: kwlist.xml names the words, and kwslist.xml says where they were found.

A scorer sweeps its own threshold, so a keyword below ours stays, with the decision NO.
"""

from pathlib import Path
from xml.etree.ElementTree import Comment, Element, ElementTree, SubElement, indent

from kwspot.export.findings import Findings

KWLIST, KWSLIST = "kwlist.xml", "kwslist.xml"


def write(findings: Findings, folder: Path) -> None:
    ids = findings.ids()
    detections: dict[str, list[dict[str, str]]] = {}
    languages = set()
    for recording in findings:
        for decision, keywords in (("YES", recording.keywords), ("NO", recording.doubtful)):
            for k in keywords:
                languages.add(k.language)
                detections.setdefault(k.word, []).append(
                    {
                        "file": ids[recording.name],
                        "channel": "1",
                        "tbeg": f"{k.start:.3f}",
                        "dur": f"{k.end - k.start:.3f}",
                        "score": f"{k.confidence:.4f}",
                        "decision": decision,
                    }
                )

    language = "+".join(sorted(languages))
    system = "kwspot, simulated answers" if findings.simulated else "kwspot"
    terms = Element("kwlist", ecf_filename="", version=system, language=language)
    terms.attrib.update(encoding="UTF-8", compareNormalize="")
    found = Element("kwslist", kwlist_filename=KWLIST, system_id=system, language=language)
    for number, word in enumerate(sorted(detections), 1):
        kwid = f"KW-{number:05d}"
        SubElement(SubElement(terms, "kw", kwid=kwid), "kwtext").text = word
        listed = SubElement(found, "detected_kwlist", kwid=kwid, search_time="0", oov_count="0")
        listed.extend(Element("kw", detection) for detection in detections[word])
    for root, name in ((terms, KWLIST), (found, KWSLIST)):
        root.insert(0, Comment(f" {findings.notice} "))
        indent(root)
        ElementTree(root).write(folder / name, encoding="UTF-8", xml_declaration=True)
