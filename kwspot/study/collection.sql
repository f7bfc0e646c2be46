-- What `serve` knows besides the answers. No table holds an IP address.

CREATE TABLE consents (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);

-- One row each time a worker agrees to the consent text and joins.
CREATE TABLE sessions (
    token BLOB PRIMARY KEY,                    -- its SHA-256: a copy of the study opens no session
    worker INTEGER NOT NULL REFERENCES workers ON DELETE CASCADE,
    consent INTEGER NOT NULL REFERENCES consents,
    consented REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_worker ON sessions (worker);

-- Workers who have earned a code.
CREATE TABLE endings (
    worker INTEGER PRIMARY KEY REFERENCES workers ON DELETE CASCADE,
    outcome TEXT NOT NULL CHECK (outcome IN ('finished', 'stopped', 'screened out')),
    ended REAL NOT NULL
);

CREATE TABLE assignments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,                 -- random: all that the worker sees of the task
    worker INTEGER NOT NULL REFERENCES workers ON DELETE CASCADE,
    task INTEGER NOT NULL REFERENCES tasks,
    slots TEXT NOT NULL,                       -- the options in the order shown, as a JSON list
    state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'abandoned', 'reported')),
    renewed REAL NOT NULL,                     -- when it was last asked for
    shown REAL,                                -- NULL while it is only preloaded
    closed REAL,
    seconds REAL,                              -- on screen, by the page's own clock
    listened REAL,                             -- seconds of sound played, likewise
    reason TEXT                                -- what was reported of the audio
);
CREATE INDEX assignments_by_worker ON assignments (worker);
CREATE INDEX assignments_open ON assignments (renewed) WHERE state = 'open';
CREATE INDEX assignments_reported ON assignments (task) WHERE state = 'reported';
