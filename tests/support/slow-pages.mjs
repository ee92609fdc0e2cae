// Pages that take as long as they are told to, for the tests and benchmarks of settling. Prints its port, and ends with
// standard input.
//
// The Nth click turns the page to the colour (N % 200, N / 200, 90). With `/?delays=300,800`, the clicks take those
// times in turn, and alternate between loading a new page and fetching. With `&noise`, the page also holds a long poll
// and an event stream open, and asks for the time twice a second. With `&post`, a click sends a form.
import { createServer } from "node:http";

const script = `
const query = new URLSearchParams(location.search);
const delays = query.get("delays")?.split(",");
let n = Number(query.get("n") ?? 0);
const paint = () => {
  document.body.style.background = "rgb(" + (n % 200) + "," + Math.floor(n / 200) + ",90)";
  document.body.textContent = "Page " + n;
};
paint();
onclick = async () => {
  const delay = delays?.[n % delays.length];
  n += 1;
  if (query.has("post")) await fetch("/pay", { method: "POST", body: "amount=5" });
  else if (delays && n % 2) {
    query.set("n", n);
    query.set("wait", delay);
    return void (location.search = query);
  } else if (delays) await fetch("/data?n=" + n + "&wait=" + delay);
  paint();
};
if (query.has("noise")) {
  new EventSource("/events");
  setInterval(() => fetch("/time?wait=300&_=" + Date.now()), 500);
  (async () => { for (;;) await fetch("/changes/poll?wait=4000"); })();
}`;

const server = createServer((request, response) => {
  const url = new URL(request.url, "http://pages.test");
  if (url.pathname === "/events") return void response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
  const page = `<!doctype html><title>Pages</title><link rel=icon href="data:,"><body style="height:100vh;margin:0;color:white"><script>${script}</script>`;
  setTimeout(() => {
    response.writeHead(200, { "content-type": "text/html", "cache-control": "no-store" });
    response.end(url.pathname === "/" ? page : "");
  }, Number(url.searchParams.get("wait") ?? 0));
});
server.listen(0, "127.0.0.1", () => console.log(`port ${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
