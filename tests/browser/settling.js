// Says when a page has answered the user's last move. Streamlit goes on showing "not running" until the server has
// begun, which on a busy machine takes longer than any fixed pause. So the page's own messages are watched too.
window.isSettled ??= (() => {
  const CALM = 350; // longer than Streamlit holds back a slider's or a key's change
  const IGNORED_AFTER = 5000; // the server does not answer a fragment that has gone
  let [sent, heard] = [0, 0];

  window.WebSocket = class extends WebSocket {
    constructor(...parts) {
      super(...parts);
      this.addEventListener("message", () => (heard = performance.now()));
    }
    send(message) {
      sent = performance.now();
      super.send(message);
    }
  };

  let [began, busy] = [null, 0];
  return () => {
    const now = performance.now();
    if (began === null) began = busy = now;
    const unanswered = heard < sent && sent < began + CALM && now < sent + IGNORED_AFTER; // later ones are a progress bar's
    const drawn = document.querySelector("[data-test-script-state=notRunning] h1") && !document.querySelector("[data-testid=stSkeleton]");
    if (unanswered || !drawn) busy = now;
    if (now - busy < CALM) return false;
    began = null;
    return true;
  };
})();
