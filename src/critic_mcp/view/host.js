// Gets the result: from the file itself, or from an MCP Apps host by JSON-RPC over postMessage.

function connect() {
  const waiting = new Map();
  const host = { openLink: (url) => request("ui/open-link", { url }).catch(() => {}) };
  let lastId = 0;
  let text = null;
  let result = null;

  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const request = (method, params) => new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
  const say = (message) => document.getElementById("report").replaceChildren(el("p", { class: "notice", role: "alert" }, message));
  const setTheme = (context) => context?.theme && (document.documentElement.dataset.theme = context.theme);

  async function more() {
    const name = "accepted" in result ? "critic_answer" : result.parts ? "bounded_search" : "verify_claims";
    const reply = await request("tools/call", { name, arguments: { cursor: result.next_cursor } }).catch(() => null);
    const page = reply?.structuredContent;
    if (!page) host.more = null;
    else {
      for (const [key, value] of Object.entries(page)) {
        if (key === "answer") result.answer += value;
        else if (Array.isArray(value) && key !== "warnings") result[key] = result[key].concat(value);
      }
      result.next_cursor = page.next_cursor;
    }
    draw(result, text, host);
  }

  const notifications = new Map(Object.entries({
    "ui/notifications/tool-input": (params) => (text = typeof params.arguments?.text === "string" ? params.arguments.text : null),
    "ui/notifications/host-context-changed": setTheme,
    "ui/notifications/tool-cancelled": () => say("The call was cancelled."),
    "ui/notifications/tool-result": (params) => {
      result = params.structuredContent;
      text = params._meta?.["critic-mcp/text"] ?? text;
      if (result && !params.isError) draw(result, text, host);
      else say(params.content?.[0]?.text ?? "The call failed.");
    },
  }));

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    if (!data.method) {
      waiting.get(data.id)?.[data.error ? "reject" : "resolve"](data.error ?? data.result);
      waiting.delete(data.id);
    } else if (!("id" in data)) notifications.get(data.method)?.(data.params ?? {});
    else if (["ping", "ui/resource-teardown"].includes(data.method)) send({ id: data.id, result: {} });
    else send({ id: data.id, error: { code: -32601, message: "Method not found" } });
  });

  const appInfo = { name: "critic-mcp", version: "1" };
  request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then((reply) => {
    setTheme(reply.hostContext);
    if (reply.hostCapabilities?.serverTools) host.more = more;
    send({ method: "ui/notifications/initialized" });
    const report = () => send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.offsetHeight) } });
    new ResizeObserver(report).observe(document.body);
  });
}

const embedded = JSON.parse(document.getElementById("data").textContent);
if (embedded) draw(embedded.result, embedded.text, {});
else connect();
