from agent import Agent

agent = Agent()
while True:
    agent.act(observe())
