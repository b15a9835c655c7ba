import time


def inner():
    end = time.process_time() + 0.2
    while time.process_time() < end:
        for _ in range(20000):
            pass


def outer():
    inner()


outer()
