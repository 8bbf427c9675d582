<?xml version="1.0"?>
<Types Namespace="Harbor">
    <Constant Name="FullTank" Type="uint8" Value="20"/>
    <Constant Name="MaxBalls" Type="uint8" Value="3"/>
    <Constant Name="MaxNameBytes" Type="uint8" Value="16"/>
    <Constant Name="MaxLineBytes" Type="uint8" Value="80"/>

    <Alias Name="Line" Type="string&lt;MaxLineBytes&gt;"/>
    <Quantized Name="Heading" Type="float" Bytes="2" Min="-3.1416" Max="3.1416"/>

    <Enum Name="Progress" Description="How far a bot is with a headless match.">
        <Value Name="Playing"/>
        <Value Name="Finished"/>
        <Value Name="Reported"/>
    </Enum>
    <Enum Name="Order" Description="What the server wants of that bot.">
        <Value Name="Wait"/>
        <Value Name="Play"/>
        <Value Name="Report"/>
    </Enum>
</Types>
