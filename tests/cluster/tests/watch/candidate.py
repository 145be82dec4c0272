"""Stands in an election with a ConfigMapLock until its input closes. usage: KUBECONFIG NAMESPACE"""

import sys
import threading

from kubernetes import config
from kubernetes.leaderelection import electionconfig, leaderelection
from kubernetes.leaderelection.resourcelock.configmaplock import ConfigMapLock

config.load_kube_config(sys.argv[1])
lock = ConfigMapLock("lock", sys.argv[2], "python")
election = leaderelection.LeaderElection(electionconfig.Config(lock, 8, 6, 1, lambda: None, lambda: None))
threading.Thread(target=election.run, daemon=True).start()
print("standing", flush=True)
sys.stdin.read()
