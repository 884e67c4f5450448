from meshstream_shared.streaming import resending


def overtake_once(monkeypatch, arrive):
    """Call `arrive` between a resend's search for later inputs and its first send."""
    attempt = resending._send

    async def overtaken(*arguments):
        monkeypatch.setattr(resending, "_send", attempt)
        arrive()
        return await attempt(*arguments)

    monkeypatch.setattr(resending, "_send", overtaken)
