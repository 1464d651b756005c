// Streamlit adds a step to the browser's history whenever a choice is noted in the address. Only another page is one.

export default function () {
  history.pushState = (state, title, address) => {
    const samePage = new URL(address, location.href).pathname === location.pathname;
    History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, address);
  };
}
