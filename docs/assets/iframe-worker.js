// The theme searches in a Worker, which a browser will not start from a file: URL. There, this runs the worker's script
// in a hidden frame instead. The file's name tells the theme's offline plugin not to fetch such a script from the web.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(url) {
      super();
      const frame = document.body.appendChild(document.createElement("iframe"));
      frame.hidden = true;
      this.scope = new Promise((ready) => {
        frame.onload = () => {
          const scope = frame.contentWindow;
          scope.postMessage = (data) => this.dispatchEvent(new MessageEvent("message", { data }));
          const script = Object.assign(scope.document.createElement("script"), { src: url });
          script.onload = () => ready(scope);
          scope.document.head.append(script);
        };
        frame.srcdoc = "<!doctype html>";
      });
    }

    postMessage(data) {
      this.scope.then((scope) => scope.dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}
