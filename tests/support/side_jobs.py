"""Jobs for `side_process`, which imports them by name."""

import signal


def echo_under_signals(request):
    """Only the writing thread hears them, so they cut its writes short."""
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
    yield from [request] * 5
