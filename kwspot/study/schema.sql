-- Times are seconds from the start of a task's clip; moments are Unix time.
-- A choice is an option's slot from 0, or -1 for "None of above".

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;  -- JSON values

CREATE TABLE recordings (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,  -- safe as a file name
    path TEXT NOT NULL,
    duration REAL NOT NULL,
    fingerprint TEXT                           -- SOUND-TEXT digests, by which `build` knows it again
);

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,                    -- 0, 1, 2, ... without gaps: an index into arrays
    name TEXT NOT NULL UNIQUE,
    language TEXT NOT NULL,
    duration REAL NOT NULL,
    options TEXT NOT NULL,                     -- spellings joined by |
    native TEXT NOT NULL,                      -- likewise, in their own script
    text TEXT NOT NULL,
    key INTEGER NOT NULL,                      -- a choice, or -2 if unknown
    utterance TEXT NOT NULL,                   -- the same for tasks that share a clip
    recording INTEGER REFERENCES recordings,
    offset REAL NOT NULL,                      -- where the clip starts in the recording
    clip TEXT,                                 -- relative to the study's folder, with /
    aligned_start REAL,                        -- where the aligner puts the key
    aligned_end REAL,
    aligned_confidence REAL
);

CREATE TABLE workers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,                        -- the platform's id; only the payment list shows it
    pseudonym TEXT NOT NULL UNIQUE,
    languages TEXT NOT NULL DEFAULT '',        -- the ones they know, as codes joined by |
    simulated INTEGER NOT NULL DEFAULT 0,
    UNIQUE (name, simulated)
);

-- All real or all simulated: the first real answer ends a rehearsal.
CREATE TABLE answers (
    task INTEGER NOT NULL,
    worker INTEGER NOT NULL,
    choice INTEGER NOT NULL,
    start REAL,
    end REAL,
    position INTEGER,                          -- where the word stood on screen, from 0
    PRIMARY KEY (task, worker)
) WITHOUT ROWID;

CREATE TABLE labels (
    kind TEXT NOT NULL CHECK (kind IN ('gold', 'rehearsal', 'accepted', 'corrected')),
    task INTEGER NOT NULL REFERENCES tasks,
    choice INTEGER NOT NULL,
    start REAL,
    end REAL,
    PRIMARY KEY (kind, task)
) WITHOUT ROWID;

CREATE TABLE results (
    task INTEGER PRIMARY KEY REFERENCES tasks,
    choice INTEGER NOT NULL,
    start REAL,
    end REAL,
    confidence REAL NOT NULL,
    presence REAL,                             -- the probability that the choice alone is right
    answers INTEGER NOT NULL                   -- how many it rests on
);

CREATE TABLE estimates (
    trait TEXT NOT NULL,                       -- spam, bias, ...
    worker INTEGER NOT NULL REFERENCES workers ON DELETE CASCADE,
    value REAL,
    PRIMARY KEY (worker, trait)
) WITHOUT ROWID;
