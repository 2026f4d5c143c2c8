"""What each kind of task does with its reply, and the tasks that need no request.

`ending` picks the way: a link goes to `judging` and then `links/`, and a helper task to `helpers/`. `dispatch` finds
the tasks that skip the downloader, such as `rendering/` and `final_step/`.
"""
