"""Prints the local address of each internet socket of a processor and of charmrun."""

import psutil
from charm4py import charm


def main(arguments):
    for process in (psutil.Process(), psutil.Process().parent()):
        for connection in process.net_connections():
            print("socket", process.name(), connection.laddr.ip)
    charm.exit()


charm.start(main)
