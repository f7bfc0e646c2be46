"""Tasks and a labelling config for Label Studio. `ingest` reads its JSON export back."""

import json
from pathlib import Path
from urllib.parse import quote

from kwspot.errors import InputError
from kwspot.files.paths import replacing
from kwspot.study.store import Study
from kwspot.study.tasks import read_tasks
from kwspot.terms import NONE_OF_ABOVE

LOCAL_FILES = "/data/local-files/?d="

CONFIG = f"""\
<View>
  <Header value="Listen to the whole clip. Which of these words do you hear?"/>
  <Audio name="audio" value="$audio"/>
  <Choices name="word" toName="audio" value="$options" choice="single-radio" required="true"/>
  <Header size="5" value="Unless you chose {NONE_OF_ABOVE}, press Word and drag over it."/>
  <Labels name="span" toName="audio">
    <Label value="Word" maxUsages="1"/>
  </Labels>
</View>
"""


def write(study: Study, output: Path, *, audio_url: str = LOCAL_FILES) -> list[Path]:
    """Write `tasks.json` and `config.xml` into the folder `output`.

    A clip's address is `audio_url` followed by its path in the study's folder.
    """
    tasks = read_tasks(study, "name", "options", "clip")
    if (silent := tasks["name"][tasks["clip"].isna()]).size:
        cause = f"task {silent.iat[0]!r} has no clip. Run `init` again, with audio in the table."
        raise InputError(study.folder, cause)
    items = [
        {
            "data": {
                "audio": audio_url + quote(clip),
                "task_id": name,
                "options": [{"value": word} for word in [*options.split("|"), NONE_OF_ABOVE]],
            }
        }
        for name, options, clip in tasks.to_numpy()
    ]
    files = {output / "tasks.json": json.dumps(items), output / "config.xml": CONFIG}
    for path, text in files.items():
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
    return list(files)
