"""A visitor who speaks Streamlit's protocol over a WebSocket, so that the cores are left to the server."""

import asyncio
import json
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from urllib3 import encode_multipart_formdata
from websockets.asyncio.client import ClientConnection


class Visitor:
    def __init__(self, socket: ClientConnection, url: str, errors: list[str]) -> None:
        self._socket, self._url, self._errors = socket, url, errors
        self._page = self._page_hash = self._session = self._feed_fragment = ""
        self.elements: dict[str, Any] = {}  # by kind, or by a component's name

    async def open(self, page: str) -> None:
        self._page, self._page_hash = page, ""
        self.elements.clear()
        await self._run()

    async def set(self, component: str, state: dict[str, Any]) -> None:
        await self._run(WidgetState(id=self.elements[component].id, json_value=json.dumps(state)))

    async def poll(self) -> None:
        """As the slider does, while its figures for new rows are on their way."""
        await self._run(fragment=self._feed_fragment)

    def data_of(self, component: str) -> dict[str, Any]:
        return json.loads(self.elements[component].json) if component in self.elements else {}

    async def upload(self, name: str, content: bytes) -> None:
        message = BackMsg()
        message.file_urls_request.session_id = self._session
        message.file_urls_request.file_names.append(name)
        await self._socket.send(message.SerializeToString())
        while not (reply := await self._receive()).HasField("file_urls_response"):
            pass
        [urls] = reply.file_urls_response.file_urls
        body, kind = encode_multipart_formdata({"file": (name, content, "text/csv")})
        request = Request(self._url + urls.upload_url, body, {"Content-Type": kind}, method="PUT")
        await asyncio.to_thread(build_opener(ProxyHandler({})).open, request)
        state = WidgetState(id=self.elements["file_uploader"].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        await self._run(state)

    async def _run(self, *changes: WidgetState, fragment: str = "") -> None:
        """Ask for a run, and wait until it has finished."""
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.fragment_id = self._page, fragment
        message.rerun_script.page_script_hash = self._page_hash  # or a fragment's rerun would lose the page
        message.rerun_script.widget_states.widgets.extend(changes)
        await self._socket.send(message.SerializeToString())
        while True:
            reply = await self._receive()
            if reply.HasField("script_finished") and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN:
                return

    async def _receive(self) -> ForwardMsg:
        reply = ForwardMsg.FromString(await self._socket.recv(decode=False))
        self._session = reply.new_session.initialize.session_id or self._session
        self._page_hash = reply.navigation.page_script_hash or self._page_hash
        element = reply.delta.new_element
        if kind := element.WhichOneof("type"):
            self.elements[element.bidi_component.component_name or kind] = getattr(element, kind)
        if element.bidi_component.component_name == "varsift_feed":
            self._feed_fragment = reply.delta.fragment_id
        if kind == "exception" or (kind == "alert" and element.alert.format == element.alert.ERROR):
            self._errors.append(str(element))
        return reply
