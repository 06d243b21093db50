"""The table of libraries that need no code of their own: most only run a program's handlers.

Each row of a library does what the method of `Library` that it calls says.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.interpreter.hooks import Hook, Invocation
from tf_leak_lint._analysis.interpreter.registry import EntryHook, Library
from tf_leak_lint._libraries.handlers import (
    FRAME,
    HTTP_VERBS,
    MESSAGE,
    REQUEST,
    START_UP,
    TICK,
    TRIAL,
    USER_ACTION,
    decorator,
    decorator_guess,
    registers,
    repeats_task,
    runs_once,
    schedules_once,
    searches,
    takes_first,
)
from tf_leak_lint._libraries.python import iteration

_Row = Callable[[Library], object]


def libraries() -> Iterator[Library]:
    for name, rows in _TABLE.items():
        library = Library(name)
        for add_to in rows:
            add_to(library)
        yield library


def _function(names: str, hook: Hook) -> _Row:
    return lambda library: library.function(names)(hook)


def _method(names: str, hook: Hook) -> _Row:
    return lambda library: library.method(names)(hook)


def _guess(names: str, hook: Hook, *, needs: str = "") -> _Row:
    return lambda library: library.guess(names, needs=needs)(hook)


def _entry(hook: EntryHook, *, needs: str = "") -> _Row:
    return lambda library: library.entry(needs=needs)(hook)


def _overrides(bases: str, methods: Mapping[str, Invocation]) -> _Row:
    return lambda library: library.calls_overrides(bases, methods)


def _respell(pattern: str, canonical: str) -> _Row:
    return lambda library: library.respell(pattern, canonical)


def _foreign(root: str) -> _Row:
    return lambda library: library.foreign_roots.add(root)


_ROUTES = "{route,get,post,put,patch,delete}"
_SANIC_APP = "sanic.{Sanic,Sanic.get_app,Blueprint}"
_SOCKETIO_ENDS = "{socketio.{Server,AsyncServer,Client,AsyncClient},flask_socketio.SocketIO}"
_SPARK_ROW = Invocation(Mode.EAGER, "Spark runs it for every row")
_TKINTER = "tkinter Tkinter customtkinter"

_TABLE: dict[str, list[_Row]] = {
    # Web frameworks and servers
    "aiohttp": [
        _method(f"aiohttp.web.RouteTableDef.{_ROUTES}", decorator(REQUEST)),
        _function(f"aiohttp.web.{_ROUTES}", registers(REQUEST)),
        _guess(f"add_{_ROUTES}", registers(REQUEST), needs="aiohttp"),
        _method("aiohttp.web.Application.{on_startup,cleanup_ctx}.append", registers(START_UP)),
        _overrides("aiohttp.web.View", dict.fromkeys(HTTP_VERBS, REQUEST)),
        _entry(takes_first("request", invocation=REQUEST), needs="aiohttp"),
    ],
    "bottle": [
        _function("bottle.{route,get,post,put,patch,delete}", decorator(REQUEST)),
        _method(
            "bottle.{Bottle,default_app}.{route,get,post,put,patch,delete}", decorator(REQUEST)
        ),
    ],
    "cherrypy": [_function("cherrypy.expose", decorator(REQUEST))],
    "dash": [
        _function("dash.callback", decorator(REQUEST)),
        _method("dash.Dash.callback", decorator(REQUEST)),
        _guess("callback", decorator_guess(REQUEST), needs="dash jupyter_dash"),
    ],
    "django": [
        _function("django.views.decorators.{csrf.csrf_exempt,http.require_*}", decorator(REQUEST)),
        _function("rest_framework.decorators.{api_view,action}", decorator(REQUEST)),
        _function("django.urls.{path,re_path} django.conf.urls.url", registers(REQUEST, 1, "view")),
        _overrides(
            "django.*View rest_framework.*View",
            dict.fromkeys((*HTTP_VERBS, "form_valid", "get_context_data", "create"), REQUEST),
        ),
        _overrides(
            "rest_framework.*ViewSet",
            dict.fromkeys(("list", "create", "retrieve", "update", "perform_create"), REQUEST),
        ),
        _overrides("channels.*Consumer", {"receive": MESSAGE, "receive_json": MESSAGE}),
        _entry(takes_first("request", invocation=REQUEST), needs="django rest_framework"),
    ],
    # Its resources are plain classes.
    "falcon": [_entry(takes_first("req", "resp", invocation=REQUEST), needs="falcon")],
    "litestar": [
        _function("litestar.{route,get,post,put,patch,delete}", decorator(REQUEST)),
        _function("litestar.Litestar", registers(START_UP, None, "on_startup", "lifespan")),
    ],
    "sanic": [
        _method(
            _SANIC_APP + ".{route,add_route,get,post,put,patch,delete,websocket}",
            decorator(REQUEST),
        ),
        _method(
            _SANIC_APP + ".{listener,before_server_start,after_server_start}", decorator(START_UP)
        ),
        _overrides("sanic.views.HTTPMethodView", dict.fromkeys(HTTP_VERBS, REQUEST)),
        _entry(takes_first("request", invocation=REQUEST), needs="sanic"),
    ],
    "servers": [
        _overrides("socketserver.*Handler", {"handle": REQUEST}),
        _overrides(
            "{http.server,BaseHTTPServer}.*Handler",
            {f"do_{verb.upper()}": REQUEST for verb in HTTP_VERBS},
        ),
        _function("wsgiref.simple_server.make_server", registers(REQUEST, 2, "app")),
        _method("xmlrpc.server.*.register_function", decorator(REQUEST)),
    ],
    "socketio": [
        _method(_SOCKETIO_ENDS + ".{on,event,on_event}", decorator(MESSAGE)),
        _guess("on", decorator_guess(MESSAGE), needs="socketio flask_socketio"),
    ],
    "tornado": [
        _overrides(
            "tornado.web.RequestHandler",
            dict.fromkeys((*HTTP_VERBS, "initialize", "prepare"), REQUEST),
        ),
        _overrides("tornado.websocket.WebSocketHandler", {"on_message": MESSAGE}),
        _function("tornado.ioloop.PeriodicCallback", registers(TICK, 0, "callback")),
    ],
    "websockets": [
        _function("websockets.serve websockets.*.serve", registers(MESSAGE, 0, "handler")),
        _function("websocket.WebSocketApp", registers(MESSAGE, None, "on_message", "on_data")),
    ],
    # Model servers and cloud functions
    # One process serves many events.
    "aws_lambda": [_entry(takes_first("event", "context", invocation=REQUEST))],
    "bentoml": [
        _function("bentoml.api", decorator(REQUEST)),
        _method("bentoml.Service.api", decorator(REQUEST)),
    ],
    # Google's, which pass Flask's request.
    "cloud_functions": [
        _function("functions_framework.{http,cloud_event}", decorator(REQUEST)),
        _entry(takes_first("request", invocation=REQUEST), needs="functions_framework flask"),
    ],
    "cog": [_overrides("cog.BasePredictor", {"predict": REQUEST})],
    # A servicer's base class is generated, so its methods are known by their parameters.
    "grpc": [_entry(takes_first("request", "context", invocation=REQUEST))],
    "kserve": [_overrides("kserve.Model kfserving.KFModel", {"predict": REQUEST})],
    "mlflow": [_overrides("mlflow.pyfunc.PythonModel", {"predict": REQUEST})],
    # Brokers, task queues, schedulers and bots
    "beam": [_overrides("apache_beam.DoFn", {"process": MESSAGE})],
    "celery": [
        _function("celery.{shared_task,task} celery.{task,decorators}.task", decorator(MESSAGE)),
        _method("celery.Celery.task", decorator(MESSAGE)),
        _guess("task", decorator_guess(MESSAGE), needs="celery"),
        _function("celery.signals.{worker_init,worker_process_init}.connect", decorator(START_UP)),
        _overrides("celery.Task", {"run": MESSAGE}),
    ],
    "dramatiq": [_function("dramatiq.actor", decorator(MESSAGE))],
    "huey": [
        _method("huey.*Huey.task", decorator(MESSAGE)),
        _method("huey.*Huey.periodic_task", decorator(TICK)),
    ],
    "mqtt": [
        _guess("on_message=", registers(MESSAGE, 0)),
        _guess("message_callback_add", registers(MESSAGE, 1, "callback")),
        _function("paho.mqtt.subscribe.callback", registers(MESSAGE, 0, "callback")),
        _method("paho.mqtt.client.Client.{message_callback,topic_callback}", decorator(MESSAGE)),
        _overrides("paho.mqtt.client.Client", {"on_message": MESSAGE}),
    ],
    "nats": [_guess("subscribe", registers(MESSAGE, None, "cb"), needs="nats")],
    "pika": [_guess("basic_consume", registers(MESSAGE))],
    "pubsub": [
        _guess("subscribe", registers(MESSAGE, 1, "callback"), needs="google"),
        _function("pubsub.pub.subscribe", registers(MESSAGE, 0, "listener")),
    ],
    "ros": [
        _function("rospy.{Subscriber,Service}", registers(MESSAGE, 2, "callback", "handler")),
        _function("rospy.Timer", registers(TICK, 1, "callback")),
        _method("message_filters.*.registerCallback", registers(MESSAGE, 0)),
        _guess("create_subscription create_service", registers(MESSAGE, 2, "callback")),
        _guess("create_timer", registers(TICK, 1, "callback")),
    ],
    "schedule": [
        _method("schedule.*.do", repeats_task(0, "job_func")),
        _function("schedule.repeat", decorator(TICK)),
    ],
    "spark": [_foreign("pyspark"), _function("pyspark.sql.functions.udf", decorator(_SPARK_ROW))],
    "telegram": [
        _function("telegram.ext.*Handler", registers(MESSAGE)),
        _guess("message_handler", decorator_guess(MESSAGE)),
        _guess("message", decorator_guess(MESSAGE), needs="aiogram"),
        _guess("register_message_handler", registers(MESSAGE, 0, "callback")),
    ],
    "watchdog": [_overrides("watchdog.events.*", {"on_created": MESSAGE, "on_modified": MESSAGE})],
    # Frames of video or sound
    "moviepy": [_guess("fl_image image_transform", searches(0, "image_func", each=FRAME))],
    "pyaudio": [_method("pyaudio.PyAudio.open", registers(FRAME, None, "stream_callback"))],
    "sounddevice": [_function("sounddevice.*Stream", registers(FRAME, None, "callback"))],
    "streamlit_webrtc": [
        _function(
            "streamlit_webrtc.webrtc_streamer",
            registers(FRAME, None, "video_frame_callback", "audio_frame_callback"),
        ),
        _overrides("streamlit_webrtc.*Base", {"recv": FRAME, "transform": FRAME}),
    ],
    # Windows and widgets
    "ipywidgets": [
        _function("ipywidgets.{interact,interactive,interact_manual}", decorator(USER_ACTION)),
        _guess("on_click observe", registers(USER_ACTION, 0), needs="ipywidgets"),
    ],
    "kivy": [
        _function("kivy.clock.Clock.schedule_interval", registers(TICK, 0)),
        _function("kivy.clock.Clock.schedule_once", schedules_once(0)),
        _guess("bind", registers(USER_ACTION, None, "on_press", "on_release"), needs="kivy"),
    ],
    "pyglet": [
        _function("pyglet.clock.{schedule,schedule_interval}", registers(TICK, 0)),
        _function("pyglet.clock.schedule_once", schedules_once(0)),
        _guess("schedule_interval", registers(TICK, 0), needs="pyglet"),
        _overrides("pyglet.window.Window", {"on_draw": FRAME}),
    ],
    "tkinter": [
        _respell("Tkinter", "tkinter"),
        _function(
            "tkinter.{Button,Scale} tkinter.ttk.{Button,Scale} customtkinter.CTkButton",
            registers(USER_ACTION, None, "command"),
        ),
        _guess("after", schedules_once(1), needs=_TKINTER),
        _guess("after_idle", schedules_once(0), needs=_TKINTER),
        _guess("bind bind_all", registers(USER_ACTION, 1, "func"), needs=_TKINTER),
        _guess(
            "add_command config configure", registers(USER_ACTION, None, "command"), needs=_TKINTER
        ),
    ],
    # Hyperparameter searches and black-box optimisers
    "ax": [
        _function(
            "ax.optimize ax.*.optimize", searches(1, "evaluation_function", count="total_trials")
        )
    ],
    "bayes_opt": [_function("bayes_opt.BayesianOptimization", searches(0, "f"))],
    "cma": [_function("cma.{fmin,fmin2}", searches(0, "objective_function"))],
    "deap": [_guess("register", registers(TRIAL, 1, "function"), needs="deap")],
    "gpyopt": [_function("GPyOpt.methods.BayesianOptimization", searches(0, "f"))],
    "hyperopt": [
        _function("hyperopt.fmin hyperopt.fmin.fmin", searches(0, "fn", count="max_evals")),
        _function("hyperas.optim.minimize", searches(0, "model", count="max_evals")),
    ],
    "nevergrad": [_guess("minimize", searches(0, "objective_function"), needs="nevergrad")],
    "pygad": [_function("pygad.GA", searches(2, "fitness_func"))],
    "skopt": [_function("skopt.*_minimize", searches(0, "func", count="n_calls"))],
    "wandb": [_function("wandb.agent", searches(1, "function", count="count"))],
    # Command lines and progress bars
    "fire": [_function("fire.Fire", runs_once(0, "component"))],
    "tqdm": [
        _respell(r"tqdm\.(auto|notebook|autonotebook|std)", "tqdm"),
        _function(
            "tqdm.{tqdm,tqdm_notebook} rich.progress.track progressbar.progressbar", iteration.same
        ),
        _function("tqdm.{trange,tnrange}", iteration.make_range),
        _function("tqdm.contrib.tenumerate", iteration.make_enumerate),
        _function("tqdm.contrib.tzip", iteration.make_zip),
    ],
}
