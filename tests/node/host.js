// An MCP Apps host built on the official bridge. The browser tests call `mount`.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.opened = [];
window.mount = async ({ html, args, result, theme }) => {
  const frame = document.createElement("iframe");
  frame.setAttribute("sandbox", "allow-scripts");
  frame.style = "width: 100%; border: 0; display: block";
  document.body.style.margin = 0;
  document.body.append(frame);
  const bridge = new AppBridge(null, { name: "test", version: "1" }, { openLinks: {}, serverTools: {} }, { hostContext: { theme } });
  bridge.onopenlink = async ({ url }) => (window.opened.push(url), {});
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: args });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  window.bridge = bridge;
};
