// What the tests run in a pod, written for the demo's busybox image.

const WEBSOCKET = String.raw`
while read -r name value && [ -n "$value" ]; do
  case $name in [Ss]ec-[Ww]eb[Ss]ocket-[Kk]ey:) key=$(echo "$value" | tr -d '\r') ;; esac
done
accept=$(printf %s258EAFA5-E914-47DA-95CA-C5AB0DC85B11 "$key" | sha1sum | cut -c-40 | xxd -r -p | base64)
printf 'HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n'
printf 'Sec-WebSocket-Accept: %s\r\n\r\n' "$accept"
head -c 10 >/dev/null
printf '\201\004pong'
cat >/dev/null`;

/**
 * A script that serves port 8000: a page that shows $GREETING, and at /socket a WebSocket that
 * answers a message of four bytes with "pong".
 */
export const WEB_SERVER = String.raw`cat >/tmp/serve <<"END"
read -r _ path _
if [ "$path" != /socket ]; then
  while read -r _ value && [ -n "$value" ]; do :; done
  printf 'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n<h1>%s</h1>' "$GREETING"
  exit
fi
${WEBSOCKET}
END
echo "serving on port 8000"
exec nc -ll -p 8000 -e sh /tmp/serve`;
