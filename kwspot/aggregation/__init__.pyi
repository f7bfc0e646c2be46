from .categorical.auto import AutoAggregator as AutoAggregator
from .categorical.clustering import WorkerClustering as WorkerClustering
from .categorical.dawid_skene import DawidSkene as DawidSkene
from .categorical.vote import MajorityVote as MajorityVote
